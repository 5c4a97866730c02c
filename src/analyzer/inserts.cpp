#include "analyzer/inserts.h"

#include <algorithm>
#include <utility>

#include "analyzer/analyzer.h"
#include "analyzer/char_padding.h"
#include "analyzer/constants.h"
#include "catalog/column_metadata.h"
#include "catalog/names.h"
#include "eval/binding.h"
#include "eval/evaluator.h"
#include "functions/cast.h"
#include "functions/coercion.h"
#include "plan/subqueries.h"
#include "sql/parser.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kUnsafeCast{"INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST", "KD000", ErrorKind::kAnalysis};
constexpr ErrorClass kExtraColumns{"INCOMPATIBLE_DATA_FOR_TABLE.EXTRA_COLUMNS", "KD000", ErrorKind::kAnalysis};
constexpr ErrorClass kMissingData{"INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_FIND_DATA", "KD000", ErrorKind::kAnalysis};
constexpr ErrorClass kTooFewColumns{"INSERT_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS", "21S01",
                                    ErrorKind::kAnalysis};
constexpr ErrorClass kTooManyColumns{"INSERT_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS", "21S01",
                                     ErrorKind::kAnalysis};
constexpr ErrorClass kNoSuchPartition{"PARTITIONS_NOT_FOUND", "428FT", ErrorKind::kAnalysis};
constexpr ErrorClass kUnresolvedDefault{"INVALID_DEFAULT_VALUE.UNRESOLVED_EXPRESSION", "42623", ErrorKind::kAnalysis};
constexpr ErrorClass kQueryAsDefault{"INVALID_DEFAULT_VALUE.SUBQUERY_EXPRESSION", "42623", ErrorKind::kAnalysis};
constexpr ErrorClass kVaryingDefault{"INVALID_DEFAULT_VALUE.NOT_CONSTANT", "42623", ErrorKind::kAnalysis};
constexpr ErrorClass kDefaultOfOtherType{"INVALID_DEFAULT_VALUE.DATA_TYPE", "42623", ErrorKind::kAnalysis};

enum class Policy : uint8_t { kAnsi, kLegacy, kStrict };

Policy ParsePolicy(std::string_view key, std::string_view text) {
  if (EqualsIgnoreCase(text, "ANSI")) return Policy::kAnsi;
  if (EqualsIgnoreCase(text, "LEGACY")) return Policy::kLegacy;
  if (EqualsIgnoreCase(text, "STRICT")) return Policy::kStrict;
  FailInvalidSetting(key, text, "ANSI, LEGACY or STRICT");
}

const Setting<std::string> kAssignmentPolicy{
    "spark.sql.storeAssignmentPolicy", "ANSI",
    [](std::string_view key, std::string_view text) { ParsePolicy(key, text); }};

bool CanAssign(const DataType& from, const DataType& to, Policy policy) {
  if (policy == Policy::kLegacy) return CanCast(from, to, ErrorMode::kLegacy);
  if (from.Is(TypeId::kNull)) return true;
  if (from.IsNested()) {
    const auto parts_fit = [&](const Field& source, const Field& target) {
      return CanAssign(source.type, target.type, policy);
    };
    return from.id() == to.id() && std::ranges::equal(from.fields(), to.fields(), parts_fit);
  }
  if (to.Is(TypeId::kString)) return true;
  if (policy == Policy::kStrict) return WiderType(from, to, /*ansi=*/false) == to;
  return from.id() == to.id() || (from.IsNumeric() && to.IsNumeric()) || (from.IsDatetime() && to.IsDatetime());
}

/// `from`, with the fields of its structs in the order of `to`. Nothing if they do not have the same names.
std::optional<DataType> ArrangedLike(const DataType& from, const DataType& to, const Settings& settings) {
  if (!from.IsNested() || from.id() != to.id()) return from;
  if (from.fields().size() != to.fields().size()) return std::nullopt;
  const Schema given(from.fields().begin(), from.fields().end());
  Schema fields;
  for (const Field& wanted : to.fields()) {
    const std::optional<size_t> index = from.Is(TypeId::kStruct) ? FindColumn(given, wanted.name, settings) : 0;
    const auto type = index.has_value() ? ArrangedLike(given[*index].type, wanted.type, settings) : std::nullopt;
    if (!type.has_value()) return std::nullopt;
    fields.emplace_back(given[*index]).type = *type;
  }
  if (from.Is(TypeId::kStruct)) return DataType::Struct(std::move(fields));
  const DataType& element = fields.front().type;
  if (from.Is(TypeId::kArray)) return DataType::Array(element, from.contains_null());
  return DataType::Map(element.fields()[0].type, element.fields()[1].type, from.contains_null());
}

ExprPtr Assign(const ExprPtr& value, const Field& column, const CatalogTable& table, const Settings& settings) {
  const Policy policy = ParsePolicy(kAssignmentPolicy.key(), settings.Get(kAssignmentPolicy));
  if (!CanAssign(value->type(), column.type, policy)) {
    Fail(kUnsafeCast, "The column {} of {} is {}, and cannot safely take {}. Cast the value.", QuoteName(column.name),
         QuoteParts(table.FullName()), column.type.ToSql(), value->type().ToSql());
  }
  const ErrorMode mode = policy == Policy::kLegacy ? ErrorMode::kLegacy : ErrorMode::kAnsi;
  return FitLength(MakeCast(value, column.type, mode), column, settings);
}

ExprPtr NullIfEmpty(const ExprPtr& value, const Settings& settings) {
  if (!value->type().Is(TypeId::kString)) return value;
  const ExprPtr bytes = MakeCall("octet_length", {value}, settings);
  const ExprPtr is_empty = MakeCall("=", {bytes, MakeLiteral(Value::Int(0))}, settings);
  return MakeExpr(CaseWhen{}, {is_empty, MakeLiteral(Value::Null(value->type())), value}, value->type(),
                  /*nullable=*/true);
}

/// Matches the columns of a query with those of a table.
class InsertBinder {
 public:
  InsertBinder(const Insert& insert, const CatalogTable& table, const Catalog& catalog, QueryContext& context)
      : insert_(insert), table_(table), catalog_(catalog), context_(context), values_(table.schema.size()) {}

  PlanPtr Bind(const PlanPtr& query) {
    for (const FixedColumn& fixed : AnalyzePartition(insert_.partition, table_, catalog_, context_)) {
      values_[fixed.ordinal] = MakeLiteral(fixed.value);
    }
    const PlanPtr rows = insert_.by_name ? MatchByName(query) : MatchByPosition(query);
    Project project;
    for (size_t ordinal = 0; ordinal < values_.size(); ++ordinal) {
      const Field& column = table_.schema[ordinal];
      if (values_[ordinal] == nullptr && insert_.needs_every_column) {
        Fail(kMissingData, "The rows have nothing for the column {} of {}.", QuoteName(column.name), TableName());
      }
      const ExprPtr value = values_[ordinal] != nullptr ? values_[ordinal] : DefaultLiteral(ordinal);
      project.columns.push_back(NameExpr(column.name, Assign(value, column, table_, context_.settings())));
    }
    return MakePlan(std::move(project), {rows});
  }

 private:
  std::string TableName() const { return QuoteParts(table_.FullName()); }
  bool case_sensitive() const { return context_.settings().Get(kCaseSensitive); }
  ExprPtr DefaultLiteral(size_t ordinal) const {
    return MakeLiteral(DefaultOf(table_.schema[ordinal], catalog_, context_));
  }

  size_t FreeColumn(const std::string& name) const {
    const std::optional<size_t> ordinal = FindColumn(table_.schema, name, context_.settings());
    if (!ordinal.has_value() || values_[*ordinal] != nullptr) {
      Fail(kExtraColumns, "{} has no column {} to write to.", TableName(), QuoteName(name));
    }
    return *ordinal;
  }

  PlanPtr MatchByName(const PlanPtr& query) {
    const AnalyzedPlan rows = Analyze(query, catalog_, context_);
    CheckDistinctNames(rows.relation->scope->Names(), case_sensitive());
    if (rows.plan->output().size() > values_.size()) CheckWidth(rows.plan->output().size(), values_.size());
    for (const Attribute& column : rows.plan->output()) {
      const size_t ordinal = FreeColumn(column.name);
      const DataType& wanted = table_.schema[ordinal].type;
      const std::optional<DataType> arranged = ArrangedLike(column.type, wanted, context_.settings());
      if (!arranged.has_value()) {
        Fail(kMissingData, "The column {} of {} is {}. Give its fields those names.", QuoteName(column.name),
             TableName(), wanted.ToSql());
      }
      values_[ordinal] = MakeColumnRef(column);
      if (*arranged == column.type) continue;
      values_[ordinal] =
          MakeCall("arrange_fields", {values_[ordinal], MakeLiteral(Value::Null(*arranged))}, context_.settings());
    }
    return rows.plan;
  }

  PlanPtr MatchByPosition(const PlanPtr& query) {
    const std::vector<size_t> targets = PositionalTargets();
    const auto default_of = [&](size_t position) {
      return position < targets.size() ? DefaultLiteral(targets[position]) : nullptr;
    };
    PlanPtr rows = Analyze(WithDefaults(query, default_of), catalog_, context_).plan;
    CheckWidth(rows->output().size(), targets.size());
    for (size_t i = 0; i < targets.size(); ++i) values_[targets[i]] = MakeColumnRef(rows->output()[i]);
    return rows;
  }

  std::vector<size_t> PositionalTargets() const {
    std::vector<size_t> targets;
    CheckDistinctNames(insert_.columns, case_sensitive());
    for (const std::string& name : insert_.columns) {
      if (!FindColumn(table_.schema, name, context_.settings()).has_value()) {
        std::vector<std::string> known;
        for (const Field& column : table_.schema) known.push_back(column.name);
        Fail(kUnresolvedColumn, "{} has no column {}.{}", TableName(), QuoteName(name), SuggestNames(name, known));
      }
      targets.push_back(FreeColumn(name));
    }
    for (size_t ordinal = 0; insert_.columns.empty() && ordinal < values_.size(); ++ordinal) {
      if (values_[ordinal] == nullptr) targets.push_back(ordinal);
    }
    return targets;
  }

  void CheckWidth(size_t given, size_t wanted) const {
    if (given == wanted) return;
    Fail(given < wanted ? kTooFewColumns : kTooManyColumns, "Writing to {} takes {} columns, but the rows have {}.",
         TableName(), wanted, given);
  }

  const Insert& insert_;
  const CatalogTable& table_;
  const Catalog& catalog_;
  QueryContext& context_;
  std::vector<ExprPtr> values_;  ///< For each column of the table; null until something is found for it.
};

}  // namespace

std::optional<size_t> FindColumn(const Schema& schema, std::string_view name, const Settings& settings) {
  const bool case_sensitive = settings.Get(kCaseSensitive);
  const auto found =
      std::ranges::find_if(schema, [&](const Field& field) { return SameName(field.name, name, case_sensitive); });
  return found == schema.end() ? std::nullopt : std::optional<size_t>(found - schema.begin());
}

void CheckHasNoSubquery(const Expr& default_value) {
  if (AnyExpr(default_value, &Expr::Is<UnresolvedSubquery>)) Fail(kQueryAsDefault, "A default cannot hold a subquery.");
}

Value DefaultOf(const Field& column, const Catalog& catalog, QueryContext& context) {
  const std::optional<std::string> sql = FindMetadata(column.metadata, kDefaultKey);
  if (!sql.has_value()) return Value::Null(column.type);
  const Settings& settings = context.settings();
  ExprPtr value = ParseExpression(*sql, settings);
  CheckHasNoSubquery(*value);
  try {
    value = BindAlone(value, catalog, context);
  } catch (const QueryError& error) {
    if (error.error_class().kind != ErrorKind::kAnalysis) throw;
    Fail(kUnresolvedDefault, "The default of {} is invalid: {}", QuoteName(column.name), error.message());
  }
  if (!value->foldable()) Fail(kVaryingDefault, "The default of {} is not a constant.", QuoteName(column.name));
  if (!CanAssign(value->type(), column.type, Policy::kAnsi)) {
    Fail(kDefaultOfOtherType, "The column {} is {}, but its default is {}.", QuoteName(column.name),
         column.type.ToSql(), value->type().ToSql());
  }
  return EvaluateConstant(FitLength(MakeCast(value, column.type, ErrorMode::kAnsi), column, settings), settings);
}

std::vector<FixedColumn> AnalyzePartition(const PartitionSpec& partition, const CatalogTable& table,
                                          const Catalog& catalog, QueryContext& context) {
  const Settings& settings = context.settings();
  std::vector<FixedColumn> fixed;
  std::vector<std::string> names;
  for (const auto& [name, written] : partition) {
    names.push_back(name);
    const std::optional<size_t> ordinal = FindColumn(table.schema, name, settings);
    if (!ordinal.has_value() || *ordinal < table.schema.size() - table.partition_columns.size()) {
      Fail(kNoSuchPartition, "{} is not partitioned by {}.", QuoteParts(table.FullName()), QuoteName(name));
    }
    if (written == nullptr) continue;
    const Field& column = table.schema[*ordinal];
    const ExprPtr value = BindAlone(written, catalog, context);
    if (!value->foldable() || !CanCast(value->type(), column.type, ErrorMode::kAnsi)) {
      Fail(kUnsafeCast, "The partition column {} needs a constant of type {}.", QuoteName(name), column.type.ToSql());
    }
    const ExprPtr converted = FitLength(MakeCast(value, column.type, ErrorMode::kAnsi), column, settings);
    fixed.push_back({.ordinal = *ordinal, .value = EvaluateConstant(NullIfEmpty(converted, settings), settings)});
  }
  CheckDistinctNames(names, settings.Get(kCaseSensitive));
  return fixed;
}

PlanPtr WithPartitionNulls(const PlanPtr& rows, const CatalogTable& table, const Settings& settings) {
  if (table.partition_columns.empty()) return rows;
  Project project;
  for (const Attribute& column : rows->output()) {
    const bool is_partition = project.columns.size() + table.partition_columns.size() >= table.schema.size();
    const ExprPtr value = MakeColumnRef(column);
    project.columns.push_back(NameExpr(column.name, is_partition ? NullIfEmpty(value, settings) : value));
  }
  return MakePlan(std::move(project), {rows});
}

PlanPtr AnalyzeInsertedRows(const Insert& insert, const PlanPtr& query, const CatalogTable& table,
                            const Catalog& catalog, QueryContext& context) {
  return WithPartitionNulls(InsertBinder(insert, table, catalog, context).Bind(query), table, context.settings());
}

}  // namespace firesteel::core
