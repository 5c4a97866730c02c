#include "plan/recursion.h"

#include <algorithm>

#include "plan/node_definition.h"

namespace firesteel::core {

template const NodeKind& KindOf<UnresolvedRecursion>();
template const NodeKind& KindOf<Recursion>();

std::vector<Attribute> Recursion::Output(const Inputs& /*inputs*/) const { return columns; }

PlanPtr LimitRecursion(const PlanPtr& plan, int64_t rows) {
  if (plan->Is<Project>()) {
    const PlanPtr input = LimitRecursion(plan->input(), rows);
    return input == plan->input() ? plan : plan->WithInputs({input});
  }
  if (!plan->Is<Recursion>()) return plan;
  Recursion recursion = *plan->As<Recursion>();
  recursion.enough_rows = std::min(recursion.enough_rows.value_or(rows), rows);
  return MakePlan(std::move(recursion), plan->inputs(), plan->origin());
}

}  // namespace firesteel::core
