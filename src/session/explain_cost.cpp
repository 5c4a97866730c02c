#include "session/explain_cost.h"

#include "optimizer/size_estimates.h"
#include "plan/plan_text.h"
#include "scheduler/prepare.h"
#include "session/redaction.h"

namespace firesteel::core {

std::string ExplainCost(const PlanPtr& analyzed, QueryContext& context) {
  const PlanPtr plan = PreparePlan(analyzed, context);
  SizeEstimator sizes(*plan, context.settings());
  const auto statistics = [&](const Plan& node) {
    return Format(", Statistics(rowCount={:.0f})", sizes.Of(PlanPtr(plan, &node)).rows);
  };
  return RedactPlan("== Optimized Logical Plan ==\n" + PlanText(*plan, statistics), context.settings());
}

}  // namespace firesteel::core
