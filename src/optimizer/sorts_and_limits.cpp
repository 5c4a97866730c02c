#include <algorithm>
#include <limits>
#include <optional>

#include "eval/binding.h"
#include "optimizer/plan_helpers.h"
#include "optimizer/rules.h"
#include "plan/partition_nodes.h"

namespace firesteel::core {
namespace {

int64_t SaturatedSum(int64_t left, int64_t right) {
  return left + std::min(right, std::numeric_limits<int64_t>::max() - left);
}

Limit Combine(const Limit& outer, const Limit& inner) {
  Limit combined{.count = outer.count, .offset = SaturatedSum(outer.offset, inner.offset)};
  if (inner.count.has_value()) {
    const int64_t remaining = std::max<int64_t>(*inner.count - outer.offset, 0);
    combined.count = std::min(outer.count.value_or(remaining), remaining);
  }
  return combined;
}

/// `input`, made to give no more than it takes to give its first `rows` rows.
PlanPtr WithFewerRows(const PlanPtr& input, int64_t rows) {
  const auto limited = [&](const PlanPtr& plan) { return MakePlan(Limit{.count = rows}, {plan}); };
  if (input->Is<Union>()) return MapInputs(input, limited);
  if (const auto* sort = input->As<Sort>()) {
    return MakePlan(Sort{sort->keys, std::min(sort->limit.value_or(rows), rows)}, input->inputs(), input->origin());
  }
  if (const auto* join = input->As<Join>(); join != nullptr && IsDeterministic(*input)) {
    if (join->type == JoinType::kLeft) return input->WithInputs({limited(input->input(0)), input->input(1)});
    if (join->type == JoinType::kRight) return input->WithInputs({input->input(0), limited(input->input(1))});
  }
  return input;
}

PlanPtr PushLimit(const Limit& limit, const PlanPtr& input) {
  if (const auto* inner = input->As<Limit>()) return PushLimit(Combine(limit, *inner), input->input());
  if (input->Is<Project>() && IsDeterministic(*input)) return input->WithInputs({MakePlan(limit, input->inputs())});
  if (!limit.count.has_value()) return MakePlan(limit, {input});
  const PlanPtr shorter = WithFewerRows(input, SaturatedSum(*limit.count, limit.offset));
  return shorter->Is<Sort>() && limit.offset == 0 ? shorter : MakePlan(limit, {shorter});
}

bool ObservesInputOrder(const Plan& node, bool output_order_is_observed, const Settings& settings) {
  if (!IsDeterministic(node)) return true;
  // Rows keep their order past a broadcast table or the value of a subquery.
  if (const auto* join = node.As<Join>()) return output_order_is_observed && join->build_side == JoinSide::kRight;
  if (const auto* aggregate = node.As<Aggregate>()) {
    return std::ranges::any_of(aggregate->aggregates, [&](const AggregateCall& call) {
      return BindFunction<AggregateFunction>(call.function, call.arguments, call.mode, settings).order_sensitive;
    });
  }
  // A sort is stable, so the order of its input shows wherever keys tie.
  if (const auto* sort = node.As<Sort>()) return output_order_is_observed || sort->limit.has_value();
  const bool only_passes_order_on =
      node.Is<Project>() || node.Is<Filter>() || node.Is<Generate>() || node.Is<Expand>() || node.Is<Union>();
  return output_order_is_observed || !only_passes_order_on;
}

PlanPtr RemoveSorts(const PlanPtr& node, bool order_is_observed, const Settings& settings) {
  const bool observes_input = ObservesInputOrder(*node, order_is_observed, settings);
  if (node->Is<Sort>() && !observes_input) return RemoveSorts(node->input(), false, settings);
  return MapInputs(node, [&](const PlanPtr& input) { return RemoveSorts(input, observes_input, settings); });
}

/// Whether it can matter which partition each row of the node's input is in, or where.
bool ObservesPlacement(const Plan& node, bool output_is_observed, const Settings& settings) {
  if (!IsDeterministic(node)) return true;
  // Spark promises no order among ties, nor after a shuffle.
  if (node.Is<Sort>() || node.Is<Repartition>()) return false;
  if (const auto* window = node.As<Window>()) return window->order_by.empty();
  if (OnlyMovesRows(node)) return output_is_observed;
  return ObservesInputOrder(node, output_is_observed, settings);
}

PlanPtr RemoveMoves(const PlanPtr& node, bool is_observed, const Settings& settings) {
  if (OnlyMovesRows(*node) && !is_observed) return RemoveMoves(node->input(), false, settings);
  const bool observes_input = ObservesPlacement(*node, is_observed, settings);
  return MapInputs(node, [&](const PlanPtr& input) { return RemoveMoves(input, observes_input, settings); });
}

}  // namespace

PlanPtr PushLimits(const PlanPtr& plan, const Settings& /*settings*/) {
  return RewriteDown(plan, [](const PlanPtr& node) {
    return node->Is<Limit>() ? PushLimit(*node->As<Limit>(), node->input()) : nullptr;
  });
}

PlanPtr RemoveUnobservedSorts(const PlanPtr& plan, const Settings& settings) {
  return RemoveSorts(plan, true, settings);
}

PlanPtr RemoveUnobservedRepartitions(const PlanPtr& plan, const Settings& settings) {
  return RemoveMoves(plan, true, settings);
}

}  // namespace firesteel::core
