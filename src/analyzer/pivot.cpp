// A pivot aggregates by its keys and its column, numbers the column's values through a join, gathers the cells of each
// group in a list, and spreads that over columns. So the work for a row does not grow with the number of values.
#include <algorithm>
#include <array>
#include <utility>

#include "analyzer/lowering.h"
#include "eval/binding.h"
#include "eval/evaluator.h"
#include "functions/cast.h"
#include "plan/memory_table.h"
#include "plan/plan_runner.h"
#include "plan/unresolved_frames.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kIncomparableColumn{"INCOMPARABLE_PIVOT_COLUMN", "42818", ErrorKind::kAnalysis};
constexpr ErrorClass kValueNotConstant{"NON_LITERAL_PIVOT_VALUES", "42K08", ErrorKind::kAnalysis};
constexpr ErrorClass kValueOfWrongType{"PIVOT_VALUE_DATA_TYPE_MISMATCH", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kNotAggregated{"_LEGACY_ERROR_TEMP_1006", "42803", ErrorKind::kAnalysis};
constexpr ErrorClass kTooManyValues{"_LEGACY_ERROR_TEMP_1324", "54000", ErrorKind::kAnalysis};

const Setting<int64_t> kMaxValues{"spark.sql.pivotMaxValues", "10000"};

constexpr auto kPickByOrder = std::to_array<std::string_view>({"first", "first_value", "last", "last_value"});

/// A value that gets columns of its own.
struct Heading {
  Value value;
  std::string name;
};

std::string NameOf(const PlanBinder& query, const ExprPtr& constant) {
  const Value text = EvaluateConstant(MakeCast(constant, TypeId::kString, query.mode), query.settings);
  return text.is_null() ? "null" : text.AsString();
}

Heading BindHeading(ExprBinder& binder, const ExprPtr& written, const DataType& type) {
  const PlanBinder& query = binder.query;
  const Term term = binder.Bind(written);
  if (!term.expr->foldable()) {
    FailAt(written->origin(), kValueNotConstant, "The pivot value \"{}\" is not a constant.", term.text);
  }
  if (!CanCast(term.expr->type(), type, query.mode)) {
    FailAt(written->origin(), kValueOfWrongType, "The pivot value \"{}\" is {}, but the column is {}.", term.text,
           term.expr->type().ToSql(), type.ToSql());
  }
  return {.value = EvaluateConstant(MakeCast(term.expr, type, query.mode), query.settings),
          .name = written->Is<Alias>() ? term.ColumnName() : NameOf(query, term.expr)};
}

std::vector<Heading> FindHeadings(const PlanBinder& query, const PlanPtr& input, const Term& column) {
  const int64_t most = std::clamp<int64_t>(query.settings.Get(kMaxValues), 0, INT32_MAX);
  const NamedExpr value = NameExpr(column.text, column.expr);
  const PlanPtr distinct =
      MakePlan(Aggregate{.keys = {PassThrough(value.column)}}, {MakePlan(Project{{value}}, {input})});
  const PlanPtr sorted = MakePlan(Sort{{SortKey{MakeColumnRef(value.column)}}, most + 1}, {distinct});
  std::vector<Heading> headings;
  for (const std::vector<Value>& row : RunPlanForRows(sorted, query.analysis.context)) {
    headings.push_back({row.front(), NameOf(query, MakeLiteral(row.front()))});
  }
  if (std::cmp_greater(headings.size(), most)) {
    Fail(kTooManyValues, "The pivot column \"{}\" has more than {} values. List those that you want, or raise {}.",
         column.text, most, kMaxValues.key());
  }
  return headings;
}

/// The columns are the slot, from 0, and the value.
PlanPtr NumberHeadings(std::span<const Heading> headings, const DataType& type) {
  std::vector<std::vector<Value>> rows;
  for (const Heading& heading : headings)
    rows.push_back({Value::Int(static_cast<int32_t>(rows.size())), heading.value});
  return MakeScan(MakeValuesTable({{"slot", TypeId::kInt, false}, {"value", type}}, rows));
}

Value ResultOfNoRows(const AggregateCall& call, const Settings& settings) {
  const auto accumulator =
      BindFunction<AggregateFunction>(call.function, call.arguments, call.mode, settings).new_accumulator();
  accumulator->Grow(1);
  return accumulator->Results(0, 1).GetValue(0);
}

class Pivot {
 public:
  Pivot(const PlanBinder& query, const Relation& input, const UnresolvedPivot& written)
      : query_(query), binder_(query, input, Clause::kGroupBy), aggregation_(input.plan) {
    column_ = binder_.Bind(written.column);
    if (!column_.expr->type().IsOrderable()) {
      Fail(kIncomparableColumn, "Cannot pivot on \"{}\": its values cannot be compared.", column_.text);
    }
    if (written.keys.has_value()) keys_ = binder_.BindList(*written.keys);
    BindAggregates(written.aggregates);
    if (!written.keys.has_value()) TakeOtherColumnsAsKeys();
    binder_.clause = Clause::kOther;
    for (const ExprPtr& value : written.values) headings_.push_back(BindHeading(binder_, value, ValueType()));
    if (written.values.empty()) headings_ = FindHeadings(query, input.plan, column_);
  }

  Relation Build() {
    const PlanPtr cells = AggregateCells();
    Aggregate gather;
    ColumnSet gathered;
    Project result;
    for (const Term& key : keys_) {
      Attribute column = cells->output()[*aggregation_.FindKey(key.expr)];
      if (gathered.insert(column.id).second) gather.keys.push_back(PassThrough(column));
      result.columns.push_back(key.column != nullptr ? PassThrough(column)
                                                     : NameExpr(key.ColumnName(), MakeColumnRef(column)));
      result.columns.back().column.name = key.ColumnName();
      result.columns.back().column.metadata = key.metadata;
    }
    const PlanPtr groups = headings_.empty() || aggregates_.empty() ? MakePlan(std::move(gather), {cells})
                                                                    : Spread(cells, std::move(gather), result);
    Relation relation = DeriveRelation(binder_.input, MakePlan(std::move(result), {groups}));
    Columns columns = relation.scope->columns();
    for (size_t i = 0; i < keys_.size(); ++i) {
      if (keys_[i].column != nullptr) columns[i] = MakeColumn(columns[i]->attribute, keys_[i].column->qualifier);
    }
    relation.scope = MakeScope(std::move(columns));
    return relation;
  }

 private:
  DataType ValueType() const { return column_.expr->type().AsNullable(); }

  void BindAggregates(std::span<const ExprPtr> written) {
    const ScopedValue in_select(binder_.clause, Clause::kSelect);
    const ScopedValue aggregating(binder_.aggregation, &aggregation_);
    aggregates_ = binder_.BindList(written);
    const ColumnSet input = IdsOf(binder_.input.plan->output());
    for (const Term& aggregate : aggregates_) {
      const bool reads_input = AnyExpr(*aggregate.expr, [&](const Expr& part) {
        return part.Is<ColumnRef>() && input.contains(part.As<ColumnRef>()->id);
      });
      if (reads_input) Fail(kNotAggregated, "In a pivot, every column of \"{}\" must be aggregated.", aggregate.text);
    }
  }

  void TakeOtherColumnsAsKeys() {
    std::vector<ExprPtr> read{column_.expr};
    ForEachExpr(*Aggregation(aggregation_).Build(Definitions()), [&](const ExprPtr& expr) { read.push_back(expr); });
    for (const ColumnPtr& column : UnreadColumns(*binder_.input.scope, read)) keys_.push_back(TermOf(column));
  }

  /// When all results are numbers or booleans, Spark gives NULL for a cell without rows. Otherwise it aggregates no
  /// rows there, so that a count is 0; and then first() and last() skip NULLs.
  bool EmptyCellsAreNull() const {
    return std::ranges::all_of(aggregates_, [](const Term& aggregate) {
      return aggregate.expr->type().IsNumeric() || aggregate.expr->type().Is(TypeId::kBoolean);
    });
  }

  /// An Aggregate with a row for each group and value.
  PlanPtr AggregateCells() {
    std::vector<NamedExpr> keys;
    for (const Term& key : keys_) keys.push_back(NameExpr(key.ColumnName(), key.expr));
    keys.push_back(NameExpr(column_.text, column_.expr));
    aggregation_.GroupBy(keys, std::nullopt);
    PlanPtr plan = aggregation_.Build(Definitions());
    if (EmptyCellsAreNull()) return plan;
    Aggregate aggregate = *plan->As<Aggregate>();
    for (AggregateCall& call : aggregate.aggregates) {
      if (!std::ranges::contains(kPickByOrder, call.function)) continue;
      call.arguments = {call.arguments.front(), MakeLiteral(Value::Boolean(true))};
    }
    return MakePlan(std::move(aggregate), plan->inputs());
  }

  /// For each aggregate, what a cell without rows holds. Empty if that is NULL.
  std::vector<ExprPtr> EmptyCells(const Aggregate& cells) const {
    if (EmptyCellsAreNull()) return {};
    std::unordered_map<ColumnId, ExprPtr> results;
    for (const AggregateCall& call : cells.aggregates) {
      results.emplace(call.column.id, MakeLiteral(ResultOfNoRows(call, query_.settings)));
    }
    std::vector<ExprPtr> empty_cells;
    for (const Term& aggregate : aggregates_) empty_cells.push_back(Substitute(aggregate.expr, results));
    return empty_cells;
  }

  /// Gives the keys of `gather`, and last a struct with a tuple for each heading: its slot, then the aggregates.
  PlanPtr GatherCells(const PlanPtr& cells, Aggregate gather) {
    const PlanPtr slots = NumberHeadings(headings_, ValueType());
    const ExprPtr value = MakeColumnRef(cells->output()[*aggregation_.FindKey(column_.expr)]);
    const Join join{.type = JoinType::kLeft,
                    .condition = BindSql(binder_, "_1 <=> _2", {value, MakeColumnRef(slots->output()[1])}),
                    .build_side = JoinSide::kRight};
    const PlanPtr numbered = MakePlan(join, {cells, slots});

    std::vector<ExprPtr> fields = ExprsOf(aggregates_);
    fields.insert(fields.begin(), MakeColumnRef(numbered->output()[cells->output().size()]));
    const ExprPtr cell = MakeTuple(query_, fields);
    const Attribute list = NewAttribute("cells", DataType::Array(cell->type(), false), /*nullable=*/false);
    gather.aggregates.push_back({.column = list,
                                 .function = "collect_list",
                                 .arguments = {cell},
                                 .filter = BindSql(binder_, "_1 IS NOT NULL", {fields.front()})});
    const ExprPtr count = MakeLiteral(Value::Int(static_cast<int32_t>(headings_.size())));
    const ExprPtr spread = BindSql(binder_, "spread_by_slot(_1, _2)", {MakeColumnRef(list), count});
    return AppendColumns(MakePlan(std::move(gather), {numbered}), {NameExpr("cells", spread)});
  }

  /// Adds a column to `result` for each heading and aggregate, and gives the plan that they read.
  PlanPtr Spread(const PlanPtr& cells, Aggregate gather, Project& result) {
    const PlanPtr groups = GatherCells(cells, std::move(gather));
    const ExprPtr spread = MakeColumnRef(groups->output().back());
    const std::vector<ExprPtr> empty_cells = EmptyCells(*cells->As<Aggregate>());
    for (size_t slot = 0; slot < headings_.size(); ++slot) {
      const ExprPtr cell = TupleField(spread, slot);
      for (size_t i = 0; i < aggregates_.size(); ++i) {
        const Term& aggregate = aggregates_[i];
        ExprPtr value = TupleField(cell, i + 1);
        if (!empty_cells.empty()) {
          const ExprPtr is_empty = MakeCall("isnull", {cell}, query_.settings);
          value = MakeExpr(CaseWhen{}, {is_empty, empty_cells[i], value}, value->type(), aggregate.expr->nullable());
        }
        const std::string suffix = aggregates_.size() == 1 ? "" : "_" + aggregate.ColumnName();
        result.columns.push_back(NameExpr(headings_[slot].name + suffix, value));
      }
    }
    return groups;
  }

  const PlanBinder& query_;
  ExprBinder binder_;
  Aggregation aggregation_;
  Term column_;
  std::vector<Term> keys_;
  std::vector<Term> aggregates_;
  std::vector<Heading> headings_;
};

Relation BindPivot(const PlanBinder& query, const UnresolvedPivot& written, const Plan& node) {
  const Relation input = query.Bind(node.input());
  return Pivot(query, input, written).Build();
}

const PlanRule kPivotRule(BindPivot);

}  // namespace
}  // namespace firesteel::core
