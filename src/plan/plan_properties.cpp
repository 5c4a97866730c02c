#include "plan/plan_properties.h"

#include "plan/plan_nodes.h"
#include "plan/table.h"

namespace firesteel::core {

bool IsDeterministic(const Plan& node) {
  bool deterministic = true;
  ForEachExpr(node, [&](const ExprPtr& expr) { deterministic = deterministic && expr->deterministic(); });
  return deterministic;
}

bool HasAtMostOneRow(const Plan& plan) {
  if (const auto* scan = plan.As<Scan>()) return scan->table->Size().rows <= 1;
  if (const auto* limit = plan.As<Limit>(); limit != nullptr && limit->count.value_or(2) <= 1) return true;
  if (const auto* aggregate = plan.As<Aggregate>(); aggregate != nullptr && aggregate->keys.empty()) return true;
  const bool adds_no_rows = plan.Is<Project>() || plan.Is<Filter>() || plan.Is<Sort>() || plan.Is<Limit>() ||
                            plan.Is<Aggregate>() || plan.Is<Window>();
  return adds_no_rows && HasAtMostOneRow(*plan.input());
}

}  // namespace firesteel::core
