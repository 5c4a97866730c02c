#pragma once

#include <cstdint>
#include <limits>

#include "base/query_context.h"
#include "plan/plan.h"

namespace firesteel::core {

/// Turning it off changes no result, only the time that a query takes.
inline const Setting<bool> kOptimizerEnabled{"spark.firesteel.optimizer.enabled", "true"};

/// Serialises each optimised plan and runs what is read back.
inline const Setting<bool> kRoundTripPlans{"spark.firesteel.test.roundTripPlans", "false"};

/// The plan that runs: `analyzed`, reading whatever of it is cached, and optimised. Only entries of the cache that are
/// older than `cached_before` are used. Call it on a deep stack.
PlanPtr PreparePlan(const PlanPtr& analyzed, const QueryContext& context,
                    uint64_t cached_before = std::numeric_limits<uint64_t>::max());

}  // namespace firesteel::core
