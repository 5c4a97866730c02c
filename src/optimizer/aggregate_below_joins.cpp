#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "eval/binding.h"
#include "optimizer/expr_properties.h"
#include "optimizer/plan_helpers.h"
#include "optimizer/rules.h"
#include "optimizer/size_estimates.h"

// Aggregate(Join(large, small)) becomes Aggregate(Join(Aggregate(large by its join keys), small)). The lower one gives
// states. The join repeats a state once for each match, as it would have repeated each of the state's rows.
namespace firesteel::core {
namespace {

// The small side's rows stand for the number of distinct keys, so they bound how much the lower aggregate reduces.
constexpr double kLeastReduction = 3;
/// With more keys than fit in the cache, grouping a row costs as much as joining it.
constexpr double kMostKeys = 1e6;

/// Their states are small and do not depend on the order of the rows. An overflow is reported only with the result.
constexpr auto kSplittableAggregates = std::to_array<std::string_view>({
    "count",
    "count_if",
    "min",
    "max",
    "sum",
    "try_sum",
    "avg",
    "mean",
    "try_avg",
    "bool_and",
    "bool_or",
    "stddev",
    "stddev_samp",
    "stddev_pop",
    "variance",
    "var_samp",
    "var_pop",
});

/// Below the join, the call also sees the rows that match nothing, so nothing about it may fail.
bool CanSplit(const AggregateCall& call, const ColumnSet& side) {
  if (call.distinct || call.states != nullptr) return false;
  const auto is_safe = [&](const ExprPtr& expr) { return ReadsOnly(*expr, side) && !MayFail(*expr); };
  if (!std::ranges::all_of(call.arguments, is_safe) || (call.filter != nullptr && !is_safe(call.filter))) return false;
  return std::ranges::find(kSplittableAggregates, call.function) != kSplittableAggregates.end();
}

/// The columns of one side that the join matches on, or none if anything above needs another column of that side.
std::vector<Attribute> GroupingColumns(const Aggregate& aggregate, const Plan& join, size_t side) {
  const ColumnSet mine = IdsOf(join.input(side)->output());
  const ColumnSet theirs = IdsOf(join.input(1 - side)->output());
  ColumnSet keys;
  ColumnSet needed;
  for (const ExprPtr& conjunct : Conjuncts(join.As<Join>()->condition)) {
    CollectColumns(*conjunct, IsJoinKey(*conjunct, mine, theirs) ? keys : needed);
  }
  for (const NamedExpr& key : aggregate.keys) CollectColumns(*key.expr, needed);
  if (std::ranges::any_of(needed, [&](ColumnId id) { return mine.contains(id) && !keys.contains(id); })) return {};

  std::vector<Attribute> columns;
  for (const Attribute& column : join.input(side)->output()) {
    if (keys.erase(column.id) == 0) continue;
    // Grouping would merge 0.0 with -0.0, or 'a' with 'A', which an expression above can tell apart.
    if (column.type.IsFloating() || column.type.IsNested() || column.type.IsCollated()) return {};
    columns.push_back(column);
  }
  return columns;
}

/// Makes `call` merge states, and returns the call that gives them.
AggregateCall SplitCall(AggregateCall& call, const Settings& settings) {
  const DataType state_type =
      BindFunction<AggregateFunction>(call.function, call.arguments, call.mode, settings).state_type;
  AggregateCall partial = call;
  partial.column = NewAttribute(call.function + "_state", state_type);
  call.states = MakeColumnRef(partial.column);
  call.filter = nullptr;
  for (ExprPtr& argument : call.arguments) {
    if (!argument->foldable()) argument = MakeExpr(Placeholder{}, {}, argument->type(), argument->nullable());
  }
  return partial;
}

PlanPtr AggregateSideFirst(Aggregate aggregate, const Plan& join, size_t side, const Settings& settings) {
  const ColumnSet columns = IdsOf(join.input(side)->output());
  const auto can_split = [&](const AggregateCall& call) { return CanSplit(call, columns); };
  if (!std::ranges::all_of(aggregate.aggregates, can_split)) return nullptr;

  Aggregate partial{.partial = true};
  for (const Attribute& key : GroupingColumns(aggregate, join, side)) partial.keys.push_back(PassThrough(key));
  if (partial.keys.empty()) return nullptr;
  for (AggregateCall& call : aggregate.aggregates) partial.aggregates.push_back(SplitCall(call, settings));

  Inputs inputs = join.inputs();
  inputs[side] = MakePlan(std::move(partial), {inputs[side]});
  return MakePlan(std::move(aggregate), {join.WithInputs(std::move(inputs))});
}

/// The same aggregate, reading what the projection below it reads.
PlanPtr WithoutProjectBelow(const PlanPtr& node) {
  const auto* project = node->input()->As<Project>();
  if (project == nullptr || !node->input()->input()->Is<Join>() || !IsDeterministic(*node->input())) return node;
  const Definitions definitions = DefinitionsOf(project->columns);
  return RewriteExprs(node, [&](const ExprPtr& expr) { return Substitute(expr, definitions); })
      ->WithInputs(node->input()->inputs());
}

PlanPtr AggregateBelowJoin(const Plan& node, SizeEstimator& sizes, const Settings& settings) {
  const Aggregate& aggregate = *node.As<Aggregate>();
  const Plan& join = *node.input();
  if (!join.Is<Join>() || join.As<Join>()->type != JoinType::kInner || aggregate.aggregates.empty()) return nullptr;
  if (!IsDeterministic(node) || !IsDeterministic(join)) return nullptr;
  for (const size_t side : {0, 1}) {
    const double keys = sizes.Of(join.input(1 - side)).unfiltered_rows;
    if (keys <= kMostKeys && sizes.Of(join.input(side)).rows >= keys * kLeastReduction) {
      return AggregateSideFirst(aggregate, join, side, settings);
    }
  }
  return nullptr;
}

}  // namespace

PlanPtr AggregateBelowJoins(const PlanPtr& plan, const Settings& settings, SizeEstimator& sizes) {
  return RewriteUp(plan, [&](const PlanPtr& node) {
    return node->Is<Aggregate>() ? AggregateBelowJoin(*WithoutProjectBelow(node), sizes, settings) : nullptr;
  });
}

}  // namespace firesteel::core
