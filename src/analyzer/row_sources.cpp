// Nodes that make rows: files, open tables, VALUES, range() and generators.
#include <algorithm>
#include <array>
#include <limits>

#include "analyzer/calls.h"
#include "analyzer/python_calls.h"
#include "analyzer/sql_functions.h"
#include "catalog/names.h"
#include "catalog/python_sources.h"
#include "eval/evaluator.h"
#include "functions/argument_checks.h"
#include "functions/coercion.h"
#include "plan/memory_table.h"
#include "plan/partition_settings.h"
#include "plan/python_source_nodes.h"
#include "plan/subqueries.h"
#include "sql/keywords.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kRaggedValues{"INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH", "42000", ErrorKind::kParse};
constexpr ErrorClass kValuesOfMixedTypes{"INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE", "42000",
                                         ErrorKind::kAnalysis};
constexpr ErrorClass kValueNotConstant{"INVALID_INLINE_TABLE.CANNOT_EVALUATE_EXPRESSION_IN_INLINE_TABLE", "42000",
                                       ErrorKind::kAnalysis};
constexpr ErrorClass kValueFails{"INVALID_INLINE_TABLE.FAILED_SQL_EXPRESSION_EVALUATION", "42000",
                                 ErrorKind::kAnalysis};
constexpr ErrorClass kSubqueryInValues{"UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.SCALAR_SUBQUERY_IN_VALUES", "0A000",
                                       ErrorKind::kAnalysis};
constexpr ErrorClass kRangeNotConstant{"NON_FOLDABLE_ARGUMENT", "42K08", ErrorKind::kAnalysis};
constexpr ErrorClass kUnknownTableFunction{"UNRESOLVABLE_TABLE_VALUED_FUNCTION", "42883", ErrorKind::kAnalysis};
constexpr ErrorClass kBadRangeArgument{"UNEXPECTED_INPUT_TYPE", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kImpossibleRange{"FAILED_FUNCTION_CALL", "38000", ErrorKind::kAnalysis};
constexpr ErrorClass kNotAGenerator{"UNSUPPORTED_GENERATOR.NOT_GENERATOR", "42K0E", ErrorKind::kAnalysis};

Relation BindRead(const PlanBinder& query, const UnresolvedRead& read, const Plan& /*node*/) {
  if (const std::optional<PythonFunction> source = FindPythonSource(query.analysis.catalog, read.request.format)) {
    return query.Bind(MakePlan(UnresolvedPythonRead{*source, read.request}));
  }
  return MakeRelation(MakeScan(OpenDataSource(read.request, query.analysis.context)));
}

Relation BindTable(const PlanBinder& /*query*/, const UnresolvedTable& table, const Plan& /*node*/) {
  return MakeRelation(MakeScan(table.table));
}

ExprPtr BindConstant(ExprBinder& binder, const ExprPtr& cell) {
  if (AnyExpr(*cell, &Expr::Is<UnresolvedSubquery>)) {
    FailAt(cell->origin(), kSubqueryInValues, "VALUES cannot hold a subquery. Use SELECT and UNION ALL.");
  }
  try {
    ExprPtr value = binder.Bind(cell).expr;
    if (value->foldable()) return value;
  } catch (const QueryError& error) {
    if (error.error_class().name != kMisplacedExpression.name) throw;
  }
  FailAt(cell->origin(), kValueNotConstant, "VALUES takes only constants.");
}

Value EvaluateCell(const ExprPtr& cell, const Settings& settings) {
  try {
    return EvaluateConstant(cell, settings);
  } catch (const QueryError& error) {
    if (error.error_class().kind == ErrorKind::kGeneric) throw;
    FailAt(error.origin(), kValueFails, "A value of VALUES cannot be computed. {}", error.message());
  }
}

/// Binds one cell of VALUES, and widens its column to hold it. Unlike elsewhere, text does not mix with other types.
ExprPtr BindCell(ExprBinder& binder, const ExprPtr& cell, Field& column) {
  const auto* literal = cell->As<Literal>();
  ExprPtr value = literal != nullptr ? MakeLiteral(literal->value, cell->origin()) : BindConstant(binder, cell);
  const DataType& type = value->type();
  column.nullable = column.nullable || value->nullable();
  if (type == column.type || type.Is(TypeId::kNull)) return value;
  const bool mixes_text = !column.type.Is(TypeId::kNull) && type.Is(TypeId::kString) != column.type.Is(TypeId::kString);
  const std::optional<DataType> wider = WiderType(column.type, type, binder.query.ansi());
  if (mixes_text || !wider.has_value()) {
    FailAt(cell->origin(), kValuesOfMixedTypes, "This value is {}, but those above it are {}. Cast it.", type.ToSql(),
           column.type.ToSql());
  }
  column.type = *wider;
  return value;
}

Relation BindValues(const PlanBinder& query, const UnresolvedValues& values, const Plan& /*node*/) {
  const Relation nothing = MakeOneRow();
  ExprBinder binder(query, nothing, Clause::kOther);
  Schema schema;
  for (const ExprPtr& cell : values.rows.at(0)) {
    const auto* alias = cell->As<Alias>();
    schema.push_back(
        {.name = alias != nullptr ? alias->names.front() : Format("col{}", schema.size() + 1), .nullable = false});
  }
  std::vector<ExprPtr> cells;
  for (const std::vector<ExprPtr>& row : values.rows) {
    if (row.size() != schema.size()) {
      FailAt(row.empty() ? Origin() : row.front()->origin(), kRaggedValues,
             "This row of VALUES has {} columns, but the first has {}.", row.size(), schema.size());
    }
    for (size_t i = 0; i < row.size(); ++i) cells.push_back(BindCell(binder, row[i], schema[i]));
  }
  std::vector<std::vector<Value>> rows(values.rows.size());
  auto cell = cells.begin();
  for (std::vector<Value>& row : rows) {
    query.analysis.context.ThrowIfCancelled();
    for (const Field& column : schema) {
      row.push_back(EvaluateCell(MakeCast(*cell++, column.type, query.mode), query.settings));
    }
  }
  return MakeRelation(MakeScan(MakeValuesTable(std::move(schema), rows)));
}

int64_t BindRangeArgument(ExprBinder& binder, const ExprPtr& written) {
  const Term term = binder.Bind(written);
  if (!term.expr->foldable())
    FailAt(written->origin(), kRangeNotConstant, "range() takes constants, not \"{}\".", term.text);
  if (CanCastImplicitly(term.expr->type(), TypeId::kLong, binder.query.ansi())) {
    const Value value = EvaluateConstant(MakeCast(term.expr, TypeId::kLong, binder.query.mode), binder.settings());
    if (!value.is_null()) return value.AsInt64();
  }
  FailAt(written->origin(), kBadRangeArgument, "range() takes constant integers, not \"{}\".", term.text);
}

/// range(end), or range(start, end[, step[, partitions]]).
TablePtr BindRange(ExprBinder& binder, const Expr& call) {
  const size_t count = call.children().size();
  if (count < 1 || count > 4) Fail(kWrongArgumentCount, "range() takes 1 to 4 arguments, but was given {}.", count);
  std::array<int64_t, 4> arguments{0, 0, 1, static_cast<int64_t>(DefaultParallelism(binder.query.analysis.context))};
  for (size_t i = 0; i < count; ++i) arguments[count == 1 ? 1 : i] = BindRangeArgument(binder, call.child(i));
  const auto [start, end, step, partitions] = arguments;
  if (step == 0) Fail(kImpossibleRange, "The step of range() cannot be zero.");
  if (partitions < 1 || partitions > std::numeric_limits<int32_t>::max()) {
    Fail(kImpossibleRange, "range() cannot have {} partitions.", partitions);
  }
  return MakeRangeTable(start, end, step, static_cast<uint32_t>(partitions));
}

TablePtr ListSqlKeywords(const Expr& call, const Settings& settings) {
  if (!call.children().empty()) Fail(kWrongArgumentCount, "sql_keywords() takes no arguments.");
  std::vector<std::vector<Value>> rows;
  for (const std::string_view word : ListKeywords()) {
    rows.push_back({Value::String(std::string(word)), Value::Boolean(IsReservedWord(word, settings))});
  }
  return MakeValuesTable(
      {{"keyword", TypeId::kString, /*nullable=*/false}, {"reserved", TypeId::kBoolean, /*nullable=*/false}}, rows);
}

Relation BindTableFunction(const PlanBinder& query, const UnresolvedTableFunction& function, const Plan& node) {
  if (const PlanPtr written = AsSqlTableFunction(query, *function.call)) return query.Bind(written);
  if (const ExprPtr python = AsPythonCall(*function.call, query.analysis.catalog.table_functions())) {
    return query.Bind(MakePlan(UnresolvedPythonTable{python}, {}, node.origin()));
  }
  const Relation one_row = MakeOneRow();
  ExprBinder binder(query, one_row, Clause::kOther);
  const Expr& call = *function.call;
  if (IsGeneratorCall(call)) {
    return MakeRelation(MakePlan(BindGenerator(binder, call, /*outer=*/false, {}), {one_row.plan}, node.origin()));
  }
  Check(call.Is<UnresolvedCall>(), "a table function is a call");
  const std::string& name = call.As<UnresolvedCall>()->name;
  if (EqualsIgnoreCase(name, "range")) return MakeRelation(MakeScan(BindRange(binder, call)));
  if (EqualsIgnoreCase(name, "sql_keywords")) return MakeRelation(MakeScan(ListSqlKeywords(call, query.settings)));
  std::vector<std::string> known{"range", "sql_keywords"};
  for (const ListedFunction& listed : ListFunctions()) {
    if (listed.function->As<GeneratorFunction>() != nullptr) known.emplace_back(listed.function->names.front());
  }
  Fail(kUnknownTableFunction, "There is no table function {}.{}", QuoteName(name), SuggestNames(name, known));
}

Relation BindLateralView(const PlanBinder& query, const UnresolvedLateralView& view, const Plan& node) {
  Relation relation = query.Bind(node.input());
  Definitions definitions;
  ExprBinder binder(query, relation, Clause::kOther);
  binder.definitions = &definitions;
  if (!IsGeneratorCall(*view.call)) {
    const Term other = binder.Bind(view.call);
    FailAt(view.call->origin(), kNotAGenerator, "LATERAL VIEW needs a generator, such as explode, not \"{}\".",
           other.text);
  }
  Generate generate = BindGenerator(binder, *view.call, view.outer, view.columns);
  Columns columns = relation.scope->columns();
  std::ranges::move(MakeColumns(generate.columns, {view.name}), std::back_inserter(columns));
  const PlanPtr input = definitions.Provide(relation.plan, generate.arguments);
  relation.plan = MakePlan(std::move(generate), {input}, node.origin());
  relation.scope = MakeScope(std::move(columns), relation.scope->hidden());
  return relation;
}

const std::array kRules{PlanRule(BindRead), PlanRule(BindTable), PlanRule(BindValues), PlanRule(BindTableFunction),
                        PlanRule(BindLateralView)};

}  // namespace
}  // namespace firesteel::core
