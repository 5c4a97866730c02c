#include "scheduler/prepare.h"

#include "optimizer/optimizer.h"
#include "optimizer/python_calls.h"
#include "optimizer/subqueries/unnest.h"
#include "plan/serialization.h"
#include "scheduler/plan_cache.h"

namespace firesteel::core {

PlanPtr PreparePlan(const PlanPtr& analyzed, const QueryContext& context, uint64_t cached_before) {
  const Settings& settings = context.settings();
  PlanPtr plan = UnnestSubqueries(PlanCache::Get().Apply(analyzed, settings, cached_before), context);
  if (settings.Get(kOptimizerEnabled)) plan = Optimize(plan, context);
  plan = ExtractPythonCalls(plan);
  return settings.Get(kRoundTripPlans) ? DeserializePlan(SerializePlan(plan)) : plan;
}

}  // namespace firesteel::core
