#pragma once

#include "base/query_context.h"
#include "plan/plan.h"

namespace firesteel::core {

/// Replaces every subquery and lateral join with ordinary joins. No plan can be optimised or run before this.
PlanPtr UnnestSubqueries(const PlanPtr& analyzed, const QueryContext& context);

}  // namespace firesteel::core
