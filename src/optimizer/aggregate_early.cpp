#include <algorithm>
#include <array>
#include <functional>
#include <string_view>
#include <vector>

#include "eval/binding.h"
#include "optimizer/expr_properties.h"
#include "optimizer/plan_helpers.h"
#include "optimizer/rules.h"
#include "optimizer/size_estimates.h"

// Aggregate(Join(large, small)) becomes Aggregate(Join(Aggregate(large by its join keys), small)). The lower one gives
// states. The join repeats a state once for each match, as it would have repeated each of the state's rows.
// In the same way, grouping sets repeat the states of the finest groups instead of the rows.
namespace firesteel::core {
namespace {

// The small side's rows stand for the number of distinct keys, so they bound how much the lower aggregate reduces.
constexpr double kLeastReduction = 3;
/// With more keys than fit in the cache, grouping a row costs as much as joining it.
constexpr double kMostKeys = 1e6;
/// With this many, little is lost even if no two rows share a group.
constexpr size_t kLeastGroupingSets = 3;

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

bool IsSplittable(const AggregateCall& call) {
  return !call.distinct && call.states == nullptr && std::ranges::contains(kSplittableAggregates, call.function);
}

bool AllOperands(const Aggregate& aggregate, const std::function<bool(const Expr&)>& test) {
  return std::ranges::all_of(aggregate.aggregates, [&](const AggregateCall& call) {
    return (call.filter == nullptr || test(*call.filter)) &&
           std::ranges::all_of(call.arguments, [&](const ExprPtr& argument) { return test(*argument); });
  });
}

/// The `needed` columns of `input`, or none if they cannot be grouped early.
std::vector<Attribute> GroupingColumns(const Plan& input, ColumnSet needed) {
  std::vector<Attribute> columns;
  for (const Attribute& column : input.output()) {
    if (needed.erase(column.id) == 0) continue;
    // Grouping would merge 0.0 with -0.0, or 'a' with 'A', which an expression above can tell apart.
    if (column.type.IsFloating() || column.type.IsNested() || column.type.IsCollated()) return {};
    if (column.type.Is(TypeId::kVariant)) return {};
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

/// Makes `aggregate` merge states, and returns the one that gives them.
Aggregate Split(Aggregate& aggregate, std::span<const Attribute> keys, const Settings& settings) {
  Aggregate partial{.partial = true};
  for (const Attribute& key : keys) partial.keys.push_back(PassThrough(key));
  for (AggregateCall& call : aggregate.aggregates) partial.aggregates.push_back(SplitCall(call, settings));
  return partial;
}

/// nullptr if that is not possible, or would not leave far fewer rows.
PlanPtr AggregateSideFirst(Aggregate aggregate, const Plan& join, size_t side, SizeEstimator& sizes,
                           const Settings& settings) {
  const PlanPtr& input = join.input(side);
  const ColumnSet mine = IdsOf(input->output());
  const ColumnSet theirs = IdsOf(join.input(1 - side)->output());
  // Below the join, a call also sees the rows that match nothing, so nothing about it may fail.
  if (!AllOperands(aggregate, [&](const Expr& expr) { return ReadsOnly(expr, mine) && !MayFail(expr); }))
    return nullptr;

  ColumnSet join_keys;
  ColumnSet needed;
  for (const ExprPtr& conjunct : Conjuncts(join.As<Join>()->condition)) {
    if (IsJoinKey(*conjunct, mine, theirs)) CollectColumns(*conjunct, join_keys);
    CollectColumns(*conjunct, needed);
  }
  for (const NamedExpr& key : aggregate.keys) CollectColumns(*key.expr, needed);
  const std::vector<Attribute> keys = GroupingColumns(*input, std::move(needed));
  if (keys.empty() || join_keys.empty()) return nullptr;

  double groups = sizes.Of(join.input(1 - side)).unfiltered_rows;
  for (const Attribute& key : keys) groups *= join_keys.contains(key.id) ? 1 : sizes.DistinctValues(input, key);
  if (groups > kMostKeys || sizes.Of(input).rows < groups * kLeastReduction) return nullptr;

  Inputs inputs = join.inputs();
  inputs[side] = MakePlan(Split(aggregate, keys, settings), {input});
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

/// nullptr if `node` stays as it is.
PlanPtr AggregateBelowJoin(const PlanPtr& node, SizeEstimator& sizes, const Settings& settings) {
  const PlanPtr direct = WithoutProjectBelow(node);
  const Plan& join = *direct->input();
  if (!join.Is<Join>() || join.As<Join>()->type != JoinType::kInner || !IsDeterministic(join)) return nullptr;
  const PlanPtr left_first = AggregateSideFirst(*direct->As<Aggregate>(), join, 0, sizes, settings);
  return left_first != nullptr ? left_first : AggregateSideFirst(*direct->As<Aggregate>(), join, 1, sizes, settings);
}

/// The columns that every projection computes alike.
Definitions CommonColumns(const Expand& expand) {
  Definitions common;
  for (size_t index = 0; index < expand.columns.size(); ++index) {
    const ExprPtr& first = expand.projections.front()[index];
    if (std::ranges::all_of(expand.projections, [&](const auto& projection) { return *projection[index] == *first; })) {
      common.emplace(expand.columns[index].id, first);
    }
  }
  return common;
}

/// Only the columns `wanted`.
Expand Narrowed(const Expand& expand, const ColumnSet& wanted) {
  Expand narrow{.projections = std::vector<std::vector<ExprPtr>>(expand.projections.size())};
  for (size_t index = 0; index < expand.columns.size(); ++index) {
    if (!wanted.contains(expand.columns[index].id)) continue;
    narrow.columns.push_back(expand.columns[index]);
    for (size_t set = 0; set < expand.projections.size(); ++set) {
      narrow.projections[set].push_back(expand.projections[set][index]);
    }
  }
  return narrow;
}

PlanPtr AggregateBelowExpand(Aggregate aggregate, const Plan& node, SizeEstimator& sizes, const Settings& settings) {
  if (node.As<Expand>()->projections.size() < kLeastGroupingSets || !IsDeterministic(node)) return nullptr;
  const Definitions common = CommonColumns(*node.As<Expand>());
  const auto reads_common = [&](const Expr& operand) {
    return std::ranges::all_of(ColumnsOf(operand), [&](ColumnId id) { return common.contains(id); });
  };
  if (!AllOperands(aggregate, reads_common)) return nullptr;

  ColumnSet grouped;
  for (const NamedExpr& key : aggregate.keys) CollectColumns(*key.expr, grouped);
  Expand expand = Narrowed(*node.As<Expand>(), grouped);
  ColumnSet needed;
  for (const std::vector<ExprPtr>& projection : expand.projections) {
    for (const ExprPtr& expr : projection) CollectColumns(*expr, needed);
  }
  const std::vector<Attribute> keys = GroupingColumns(*node.input(), std::move(needed));
  if (keys.empty()) return nullptr;

  const PlanPtr partial = RewriteExprs(MakePlan(Split(aggregate, keys, settings), node.inputs()),
                                       [&](const ExprPtr& expr) { return Substitute(expr, common); });
  for (AggregateCall& call : aggregate.aggregates) {
    for (std::vector<ExprPtr>& projection : expand.projections) projection.push_back(call.states);
    call.states = MakeColumnRef(expand.columns.emplace_back(NewAttribute("state", call.states->type())));
  }
  const PlanPtr lower = AggregateBelowJoin(partial, sizes, settings);
  return MakePlan(std::move(aggregate), {MakePlan(std::move(expand), {lower != nullptr ? lower : partial})});
}

}  // namespace

PlanPtr AggregateEarly(const PlanPtr& plan, const Settings& settings, SizeEstimator& sizes) {
  return RewriteUp(plan, [&](const PlanPtr& node) -> PlanPtr {
    const auto* aggregate = node->As<Aggregate>();
    if (aggregate == nullptr || aggregate->aggregates.empty() || !IsDeterministic(*node)) return nullptr;
    if (!std::ranges::all_of(aggregate->aggregates, IsSplittable)) return nullptr;
    if (node->input()->Is<Expand>()) return AggregateBelowExpand(*aggregate, *node->input(), sizes, settings);
    return AggregateBelowJoin(node, sizes, settings);
  });
}

}  // namespace firesteel::core
