#pragma once

#include "plan/unresolved_plans.h"

namespace firesteel::core {

/// The unresolved plan that a hint such as REPARTITION(4, a) above `input` stands for; nullptr for any other hint.
PlanPtr LowerPartitioningHint(const UnresolvedHint& hint, const PlanPtr& input);

}  // namespace firesteel::core
