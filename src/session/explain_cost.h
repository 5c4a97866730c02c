#pragma once

#include <string>

#include "base/query_context.h"
#include "plan/plan.h"

namespace firesteel::core {

/// The plan that would run, with the rows that the optimizer expects of each node. Call it on a deep stack.
std::string ExplainCost(const PlanPtr& analyzed, QueryContext& context);

}  // namespace firesteel::core
