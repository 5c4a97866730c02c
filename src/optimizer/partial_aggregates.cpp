#include "optimizer/partial_aggregates.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "eval/binding.h"
#include "optimizer/expr_properties.h"
#include "optimizer/plan_helpers.h"
#include "optimizer/rules.h"

namespace firesteel::core {
namespace {

/// Their states are small and do not depend on the order of the rows. They ignore NULLs, and report an overflow
/// only with the result.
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

bool AreAlike(const AggregateCall& one, const AggregateCall& other) {
  const auto same = [](const ExprPtr& left, const ExprPtr& right) {
    return left == nullptr || right == nullptr ? left == right : *left == *right;
  };
  return same(one.filter, other.filter) && same(one.states, other.states) && one.function == other.function &&
         one.mode == other.mode && std::ranges::equal(one.arguments, other.arguments, ExprEqual());
}

/// Makes `call` merge the states of a call of `lower`.
void SplitCall(AggregateCall& call, Aggregate& lower, const Plan& input, const Settings& settings) {
  std::vector<ExprPtr> below;
  std::vector<ExprPtr> above;
  for (const ExprPtr& conjunct : Conjuncts(call.filter)) (Gives(input, *conjunct) ? below : above).push_back(conjunct);
  AggregateCall partial = call;
  partial.filter = below.empty() ? nullptr : MakeAnd(below);
  auto known =
      std::ranges::find_if(lower.aggregates, [&](const AggregateCall& other) { return AreAlike(partial, other); });
  if (known == lower.aggregates.end()) {
    const auto binding = BindFunction<AggregateFunction>(call.function, call.arguments, call.mode, settings);
    partial.column = NewAttribute(call.function + "_state", binding.state_type);
    known = lower.aggregates.insert(known, std::move(partial));
  }
  call.states = MakeColumnRef(known->column);
  call.filter = above.empty() ? nullptr : MakeAnd(above);
  for (ExprPtr& argument : call.arguments) {
    if (!argument->foldable()) argument = MakeExpr(Placeholder{}, {}, argument->type(), argument->nullable());
  }
}

/// A semi or anti join asks of its right side only which values it has. nullptr if that side stays as it is.
PlanPtr WithDistinctRightSide(const Plan& join, SizeEstimator& sizes, const Settings& settings) {
  const ExprPtr& condition = join.As<Join>()->condition;
  if (condition == nullptr || !condition->deterministic()) return nullptr;
  Aggregate distinct;
  for (const Attribute& key : GroupingColumns(*join.input(1), ColumnsOf(*condition))) {
    distinct.keys.push_back(PassThrough(key));
  }
  if (distinct.keys.empty()) return nullptr;
  const PlanPtr right = AggregateBelowJoins(MakePlan(std::move(distinct), {join.input(1)}), sizes, settings);
  return right != nullptr ? join.WithInputs({join.input(0), right}) : nullptr;
}

}  // namespace

bool IsSplittable(const AggregateCall& call) {
  return !call.distinct && call.states == nullptr && std::ranges::contains(kSplittableAggregates, call.function);
}

bool AllOperands(const Aggregate& aggregate, const std::function<bool(const Expr&)>& test) {
  return std::ranges::all_of(aggregate.aggregates, [&](const AggregateCall& call) {
    return (call.filter == nullptr || test(*call.filter)) &&
           std::ranges::all_of(call.arguments, [&](const ExprPtr& argument) { return test(*argument); });
  });
}

std::vector<Attribute> GroupingColumns(const Plan& input, ColumnSet needed) {
  std::vector<Attribute> columns;
  for (const Attribute& column : input.output()) {
    if (needed.erase(column.id) == 0) continue;
    if (GroupsUnlikeValues(column.type)) return {};
    columns.push_back(column);
  }
  return columns;
}

Aggregate Split(Aggregate& aggregate, std::span<const Attribute> keys, const Plan& input, const Settings& settings) {
  Aggregate lower{.partial = true};
  for (const Attribute& key : keys) lower.keys.push_back(PassThrough(key));
  for (AggregateCall& call : aggregate.aggregates) SplitCall(call, lower, input, settings);
  return lower;
}

PlanPtr AggregateEarly(const PlanPtr& plan, const Settings& settings, SizeEstimator& sizes) {
  return RewriteUp(plan, [&](const PlanPtr& node) -> PlanPtr {
    if (const auto* join = node->As<Join>();
        join != nullptr && (join->type == JoinType::kSemi || join->type == JoinType::kAnti)) {
      return WithDistinctRightSide(*node, sizes, settings);
    }
    const auto* aggregate = node->As<Aggregate>();
    if (aggregate == nullptr || !IsDeterministic(*node)) return nullptr;
    if (!std::ranges::all_of(aggregate->aggregates, IsSplittable)) return nullptr;
    if (node->input()->Is<Expand>()) return AggregateBelowExpand(*node, sizes, settings);
    return AggregateBelowJoins(node, sizes, settings);
  });
}

}  // namespace firesteel::core
