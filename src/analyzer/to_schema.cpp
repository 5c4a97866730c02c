// to(schema): columns and fields are found by name, put in the schema's order, and cast where that is safe.
#include <algorithm>
#include <utility>

#include "analyzer/lowering.h"
#include "catalog/names.h"
#include "eval/binding.h"
#include "functions/cast.h"
#include "plan/unresolved_frames.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kAmbiguous{"AMBIGUOUS_COLUMN_OR_FIELD", "42702", ErrorKind::kAnalysis};
constexpr ErrorClass kMissingField{"UNRESOLVED_FIELD.WITH_SUGGESTION", "42703", ErrorKind::kAnalysis};
constexpr ErrorClass kNullable{"NULLABLE_COLUMN_OR_FIELD", "42000", ErrorKind::kAnalysis};
constexpr ErrorClass kNullElements{"NOT_NULL_CONSTRAINT_VIOLATION.ARRAY_ELEMENT", "42000", ErrorKind::kAnalysis};
constexpr ErrorClass kNullValues{"NOT_NULL_CONSTRAINT_VIOLATION.MAP_VALUE", "42000", ErrorKind::kAnalysis};
constexpr ErrorClass kWrongType{"INVALID_COLUMN_OR_FIELD_DATA_TYPE", "42000", ErrorKind::kAnalysis};

using Path = std::vector<std::string>;

bool IsAssignable(const DataType& from, const DataType& to) {
  if (from.Is(TypeId::kNull)) return true;
  if (from.IsNested() || to.IsNested()) return false;
  return from.id() == to.id() || to.Is(TypeId::kString) || (from.IsNumeric() && to.IsNumeric()) ||
         (from.IsDatetime() && to.IsDatetime());
}

/// Works out the type that a value will have. It is the one wanted, but nullable only where the value is.
class Matcher {
 public:
  explicit Matcher(bool case_sensitive) : case_sensitive_(case_sensitive) {}

  /// The index of the field that `wanted` comes from, or nothing if it is to be NULL.
  std::optional<size_t> Find(std::span<const Field> fields, const Field& wanted, Path path) const {
    const auto is_named = [&](const Field& field) { return SameName(field.name, wanted.name, case_sensitive_); };
    const ErrorClass& missing = path.empty() ? kUnresolvedColumn : kMissingField;
    path.push_back(wanted.name);
    const auto count = std::ranges::count_if(fields, is_named);
    if (count > 1) Fail(kAmbiguous, "{} columns or fields are named {}.", count, QuoteParts(path));
    if (count == 1) return std::ranges::find_if(fields, is_named) - fields.begin();
    if (!wanted.nullable) Fail(missing, "There is no {}, and the schema does not let it be NULL.", QuoteParts(path));
    return std::nullopt;
  }

  Field Match(const Field& given, const Field& wanted, Path path) const {
    path.push_back(wanted.name);
    if (given.nullable && !wanted.nullable) {
      Fail(kNullable, "{} may be NULL, which the schema does not allow.", QuoteParts(path));
    }
    const bool casts_to_null = !given.type.IsNested() && IsAssignable(given.type, wanted.type) &&
                               CastMayGiveNull(given.type, wanted.type, ErrorMode::kAnsi);
    const bool has_metadata = !wanted.metadata.empty() && wanted.metadata != "{}";
    return {wanted.name, MatchType(given.type, wanted.type, path), given.nullable || casts_to_null,
            has_metadata ? wanted.metadata : given.metadata};
  }

 private:
  DataType MatchType(const DataType& given, const DataType& wanted, const Path& path) const {
    if (IsAssignable(given, wanted)) return wanted;
    if (given.id() != wanted.id()) {
      Fail(kWrongType, "{} is {}, which does not become {} by itself. Cast it.", QuoteParts(path), given.ToSql(),
           wanted.ToSql());
    }
    if (given.Is(TypeId::kStruct)) return MatchStruct(given, wanted, path);
    const bool is_array = given.Is(TypeId::kArray);
    if (given.contains_null() && !wanted.contains_null()) {
      Fail(is_array ? kNullElements : kNullValues, "{} may hold NULL, which the schema does not allow.",
           QuoteParts(path));
    }
    if (is_array) return DataType::Array(MatchType(given.element(), wanted.element(), path), given.contains_null());
    return DataType::Map(MatchType(given.key(), wanted.key(), path), MatchType(given.value(), wanted.value(), path),
                         given.contains_null());
  }

  DataType MatchStruct(const DataType& given, const DataType& wanted, const Path& path) const {
    Schema fields;
    for (const Field& field : wanted.fields()) {
      const std::optional<size_t> index = Find(given.fields(), field, path);
      fields.push_back(index.has_value() ? Match(given.fields()[*index], field, path) : field);
    }
    return DataType::Struct(std::move(fields));
  }

  bool case_sensitive_;
};

ExprPtr Convert(const PlanBinder& query, ExprPtr value, const DataType& type) {
  if (value->type().IsNested() && value->type() != type) {
    value = MakeCall("arrange_fields", {value, MakeLiteral(Value::Null(type))}, query.settings);
  }
  return MakeCast(value, type, ErrorMode::kAnsi);
}

Relation BindToSchema(const PlanBinder& query, const UnresolvedToSchema& to, const Plan& node) {
  const Relation input = query.Bind(node.input());
  const Schema given = SchemaOf(VisiblePlan(input)->output());
  const Matcher matcher(query.case_sensitive);
  Columns columns;
  std::vector<NamedExpr> computed;
  for (const Field& wanted : to.schema) {
    const std::optional<size_t> index = matcher.Find(given, wanted, {});
    const Field field = index.has_value() ? matcher.Match(given[*index], wanted, {}) : wanted;
    const ColumnPtr source = index.has_value() ? input.scope->columns()[*index] : nullptr;
    if (source != nullptr && field == given[*index]) {
      columns.push_back(source);
      continue;
    }
    const Attribute column{NewColumnId(), field.name, field.type, field.nullable, field.metadata};
    computed.push_back({column, source != nullptr ? Convert(query, source->reference, field.type)
                                                  : MakeLiteral(Value::Null(field.type))});
    columns.push_back(MakeColumn(column));
  }
  return ReplaceColumns(input, std::move(columns), std::move(computed));
}

const PlanRule kToSchemaRule(BindToSchema);

}  // namespace
}  // namespace firesteel::core
