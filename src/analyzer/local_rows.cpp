#include "analyzer/local_rows.h"

#include <algorithm>

#include "plan/partition_nodes.h"
#include "plan/plan_identity.h"
#include "plan/shared_settings.h"
#include "plan/table.h"

namespace firesteel::core {
namespace {

bool IsComputedWhilePlanning(const Plan& plan) {
  if (!plan.Is<Project>() && !plan.Is<Filter>()) return IsLocal(plan) && plan.As<Scan>()->table->Size().rows > 1;
  bool is_sample = false;  // Any other node that is random already sees one partition.
  ForEachExpr(plan, [&](const ExprPtr& expr) { is_sample = is_sample || !expr->deterministic(); });
  return !is_sample && IsComputedWhilePlanning(*plan.input());
}

}  // namespace

PlanPtr AsSeenByRowFunctions(const PlanBinder& query, const PlanPtr& input, std::span<const ExprPtr> exprs) {
  if (std::ranges::all_of(exprs, &Expr::deterministic) || !IsComputedWhilePlanning(*input)) return input;
  // In classic PySpark, local data is an RDD, which keeps its partitions.
  return query.settings.Get(kClassicBinding) ? input : MakePlan(MergePartitions{1}, {input});
}

}  // namespace firesteel::core
