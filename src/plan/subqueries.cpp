#include "plan/subqueries.h"

#include <algorithm>

#include "plan/node_definition.h"

namespace firesteel::core {

template const NodeKind& KindOf<UnresolvedSubquery>();
template const NodeKind& KindOf<UnresolvedLateralJoin>();
template const NodeKind& KindOf<OuterRef>();
template const NodeKind& KindOf<Subquery>();
template const NodeKind& KindOf<LateralJoin>();
template const NodeKind& KindOf<OnlyValue>();

std::vector<Attribute> LateralJoin::Output(const Inputs& inputs) const {
  std::vector<Attribute> output = inputs.front()->output();
  for (const Attribute& column : query->output()) output.emplace_back(column).nullable |= outer;
  return output;
}

bool HasOuterRefs(const Plan& plan) {
  bool found = false;
  ForEachExpr(plan, [&](const ExprPtr& expr) { found = found || AnyExpr(*expr, &Expr::Is<OuterRef>); });
  return found || std::ranges::any_of(plan.inputs(), [](const PlanPtr& input) { return HasOuterRefs(*input); });
}

}  // namespace firesteel::core
