#include "optimizer/broadcast_hints.h"

#include "optimizer/plan_helpers.h"
#include "plan/fragment_nodes.h"
#include "plan/partition_settings.h"

namespace firesteel::core {

PlanPtr MarkBroadcastHints(const PlanPtr& plan, const Settings& settings) {
  if (settings.Get(kClusterCores) == 0) return plan;
  return RewriteUp(plan, [](const PlanPtr& node) -> PlanPtr {
    const auto* join = node->As<Join>();
    if (join == nullptr || !join->build_side.has_value() || !HasJoinKey(*node)) return nullptr;
    Inputs inputs = node->inputs();
    PlanPtr& build = inputs[join->build_side == JoinSide::kLeft ? 0 : 1];
    build = MakePlan(BroadcastHint{}, {build});
    return node->WithInputs(std::move(inputs));
  });
}

}  // namespace firesteel::core
