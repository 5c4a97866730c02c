#include "plan/recursion.h"

#include <algorithm>

#include "plan/node_definition.h"

namespace firesteel::core {

template const NodeKind& KindOf<UnresolvedRecursion>();
template const NodeKind& KindOf<Recursion>();

std::vector<Attribute> Recursion::Output(const Inputs& /*inputs*/) const { return columns; }

PlanPtr LimitRecursion(const PlanPtr& plan, int64_t rows) {
  if (plan->Is<Project>() || plan->Is<Union>()) {
    Inputs inputs = plan->inputs();
    for (PlanPtr& input : inputs) input = LimitRecursion(input, rows);
    return inputs == plan->inputs() ? plan : plan->WithInputs(std::move(inputs));
  }
  if (!plan->Is<Recursion>()) return plan;
  Recursion recursion = *plan->As<Recursion>();
  recursion.enough_rows = std::min(recursion.enough_rows.value_or(rows), rows);
  return MakePlan(std::move(recursion), plan->inputs(), plan->origin());
}

}  // namespace firesteel::core
