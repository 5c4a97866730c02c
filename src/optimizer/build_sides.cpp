#include <algorithm>

#include "column/batch.h"
#include "optimizer/rules.h"
#include "optimizer/size_estimates.h"
#include "plan/plan_nodes.h"

namespace firesteel::core {

PlanPtr ChooseBuildSides(const PlanPtr& plan, const Settings& /*settings*/, SizeEstimator& sizes) {
  return RewriteUp(plan, [&](const PlanPtr& node) -> PlanPtr {
    if (!node->Is<Join>() || node->As<Join>()->build_side.has_value()) return nullptr;
    const double left = sizes.Of(node->input(0)).rows;
    const double right = sizes.Of(node->input(1)).rows;
    // Holding a tiny right side costs nothing, and rows then come out in the order of the left, as people expect.
    // In a right join it is the other way round.
    Join join = *node->As<Join>();
    const bool are_tiny = std::max(left, right) <= static_cast<double>(kBatchRows);
    const bool holds_left = are_tiny ? join.type == JoinType::kRight : left < right;
    join.build_side = holds_left ? JoinSide::kLeft : JoinSide::kRight;
    return MakePlan(std::move(join), node->inputs(), node->origin());
  });
}

}  // namespace firesteel::core
