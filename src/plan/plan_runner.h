#pragma once

#include <vector>

#include "plan/table.h"

// Lets the layers below the session run a plan, as when the columns of a pivot depend on the data.
namespace firesteel::core {

/// Optimises and runs a resolved plan as a part of the query of `context`. `emit` gets the rows in order.
void RunPlan(const PlanPtr& resolved, QueryContext& context, const BatchCallback& emit);

/// The same, for a result that is known to be small.
std::vector<std::vector<Value>> RunPlanForRows(const PlanPtr& resolved, QueryContext& context);

/// The session layer has the one constant of this type, which tells at start-up how plans are run.
class PlanRunner {
 public:
  using Run = void (*)(const PlanPtr& resolved, QueryContext& context, const BatchCallback& emit);
  explicit PlanRunner(Run run);
};

}  // namespace firesteel::core
