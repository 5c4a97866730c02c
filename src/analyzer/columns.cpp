#include "analyzer/columns.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "analyzer/array_items.h"
#include "analyzer/file_metadata.h"
#include "analyzer/grouping.h"
#include "analyzer/lambdas.h"
#include "analyzer/outer_scope.h"
#include "analyzer/variables.h"
#include "catalog/names.h"
#include "eval/binding.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kFieldNotFound{"FIELD_NOT_FOUND", "42704", ErrorKind::kAnalysis};
constexpr ErrorClass kAmbiguousField{"AMBIGUOUS_REFERENCE_TO_FIELDS", "42000", ErrorKind::kAnalysis};
constexpr ErrorClass kNotNested{"INVALID_EXTRACT_BASE_FIELD_TYPE", "42000", ErrorKind::kAnalysis};
constexpr ErrorClass kBadFieldName{"INVALID_EXTRACT_FIELD_TYPE", "42000", ErrorKind::kAnalysis};
constexpr ErrorClass kBadIndex{"DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "42K09", ErrorKind::kAnalysis};

const std::string* AsFieldName(const Expr& key) {
  const auto* literal = key.As<Literal>();
  if (literal == nullptr || literal->value.is_null() || !key.type().Is(TypeId::kString)) return nullptr;
  return &literal->value.AsString();
}

Term Extract(const PlanBinder& query, const Term& value, const Term& key, const Origin& origin) {
  const DataType& type = value.expr->type();
  const std::string* name = AsFieldName(*key.expr);
  const auto call = [&](std::string_view function, const ExprPtr& argument) {
    return MakeCall(function, {value.expr, argument}, query.settings, origin);
  };
  Term result;
  if (type.Is(TypeId::kStruct)) {
    if (name == nullptr) Fail(kBadFieldName, "A field is named by a string literal, not by \"{}\".", key.text);
    result = FieldOf(value, FindField(type, *name, query.case_sensitive), origin);
    result.text = Format("{}.{}", value.text, *name);
    result.name.reset();
  } else if (type.Is(TypeId::kArray) && name != nullptr && type.element().Is(TypeId::kStruct)) {
    const size_t index = FindField(type.element(), *name, query.case_sensitive);
    result.expr = call("get_array_field", MakeLiteral(Value::Int(static_cast<int32_t>(index))));
    result.text = Format("{}.{}", value.text, *name);
  } else if (type.IsNested()) {
    result.expr = call(type.Is(TypeId::kArray) ? "get_array_item" : "get_map_value", key.expr);
    result.expr = WithItemNullability(result.expr, query.settings);
    result.text = Format("{}[{}]", value.text, key.text);
  } else {
    Fail(kNotNested, "Cannot take \"{}\" out of \"{}\": it is {}, not a struct, an array or a map.", key.text,
         value.text, type.ToSql());
  }
  if (name != nullptr) result.field_name = *name;
  result.contents = value.contents;
  return result;
}

/// The argument that _1, _2, ... stands for in a macro's SQL.
const Term& MacroArgument(std::span<const Term> arguments, std::string_view name) {
  size_t number = 0;
  std::from_chars(name.data() + 1, name.data() + name.size(), number);
  Check(number >= 1 && number <= arguments.size(), "a macro names only its arguments");
  return arguments[number - 1];
}

/// The functions that may be called without parentheses, where no column has their name.
bool IsBareFunction(const UnresolvedColumn& name) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"current_date", "current_time", "current_timestamp", "current_user", "session_user", "user"});
  return name.parts.size() == 1 && std::ranges::contains(kNames, AsciiLower(name.parts.front()));
}

Term BindColumn(ExprBinder& binder, const UnresolvedColumn& name, const Expr& node) {
  if (!binder.macro_arguments.empty() && name.parts.front().starts_with('_')) {
    return ExtractFields(binder.query, MacroArgument(binder.macro_arguments, name.parts.front()),
                         std::span(name.parts).subspan(1), node.origin());
  }
  const Scope& scope = *binder.input.scope;
  std::optional<Term> term = FindLambdaVariable(binder, name, node.origin());
  if (!term.has_value() && name.frame_id.has_value() && NamesFileMetadata(name.parts, binder.query.case_sensitive) &&
      !scope.Find(name.parts, binder.query.case_sensitive)) {
    term = FindFileMetadata(binder, name.parts, node.origin());
  }
  if (!term.has_value()) term = FindOwnColumn(binder, name, node.origin());
  if (!term.has_value() && binder.query.outer_scope != nullptr)
    term = binder.query.outer_scope->Find(name, node.origin());
  if (term.has_value()) return *std::move(term);
  if (name.frame_id.has_value()) FailForeignColumn(QuoteParts(name.parts));
  if (name.parts.size() == 1 && EqualsIgnoreCase(name.parts.front(), "grouping__id")) {
    return {.expr = BindGroupingId(binder, {}), .text = "grouping__id", .contents = {.aggregate = true}};
  }
  if (IsBareFunction(name)) {
    const std::string function = AsciiLower(name.parts.front());
    return binder.Bind(MakeUnresolvedCall(function.ends_with("user") ? "current_user" : function, {}, node.origin()));
  }
  if (std::optional<Term> file = FindFileMetadata(binder, name.parts, node.origin())) return *std::move(file);
  if (std::optional<Term> variable = FindVariable(binder.query, name.parts, node.origin())) return *std::move(variable);
  scope.FailUnresolved(name.parts);
}

Term BindExtract(ExprBinder& binder, const UnresolvedExtract& /*extract*/, const Expr& node) {
  const Term value = binder.Bind(node.child(0));
  return Extract(binder.query, value, binder.Bind(node.child(1)), node.origin());
}

const std::array kRules{ExprRule(BindColumn), ExprRule(BindExtract)};

}  // namespace

bool IsMisfit(const QueryError& error) {
  const std::array misfits{kAmbiguousReference, kFieldNotFound, kAmbiguousField, kNotNested, kBadFieldName};
  return std::ranges::contains(misfits, error.error_class().name, &ErrorClass::name);
}

size_t FindField(const DataType& type, std::string_view name, bool case_sensitive) {
  const std::span<const Field> fields = type.fields();
  std::optional<size_t> found;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (!SameName(fields[i].name, name, case_sensitive)) continue;
    if (found.has_value()) Fail(kAmbiguousField, "The struct has more than one field {}.", QuoteName(name));
    found = i;
  }
  if (found.has_value()) return *found;
  std::vector<std::string> names;
  for (const Field& field : fields) names.push_back(field.name);
  Fail(kFieldNotFound, "The struct has no field {}.{}", QuoteName(name), SuggestNames(name, names));
}

Term FieldOf(const Term& value, size_t index, const Origin& origin) {
  const Field& field = value.expr->type().fields()[index];
  return {.expr = MakeExpr(GetField{index}, {value.expr}, field.type, field.nullable || value.expr->nullable(), origin),
          .text = Format("{}.{}", value.text, field.name),
          .name = field.name,
          .field_name = field.name,
          .metadata = field.metadata,
          .contents = value.contents};
}

Term ExtractFields(const PlanBinder& query, Term value, std::span<const std::string> names, const Origin& origin) {
  for (const std::string& name : names) {
    const DataType& type = value.expr->type();
    if (type.Is(TypeId::kArray) && !type.element().Is(TypeId::kStruct)) {
      Fail(kBadIndex, "\"{}\" has no field {}: it is {}.", value.text, QuoteName(name), type.ToSql());
    }
    value = Extract(query, value, {.expr = MakeLiteral(Value::String(name)), .text = name}, origin);
    value.name = name;
  }
  return value;
}

}  // namespace firesteel::core
