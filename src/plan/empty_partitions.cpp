#include "plan/empty_partitions.h"

#include <algorithm>

#include "plan/fragment_nodes.h"
#include "plan/partition_nodes.h"
#include "plan/python_nodes.h"
#include "plan/table.h"

namespace firesteel::core {

bool KeepsEmptyPartitions(const Plan& plan) {
  if (const auto* scan = plan.As<Scan>()) return scan->table->Size().rows > 0;
  if (const auto* read = plan.As<ReadFragments>()) return read->keeps_empty_partitions;
  if (const auto* repartition = plan.As<Repartition>()) return !repartition->merges_small;
  if (const auto* merge = plan.As<MergePartitions>(); merge != nullptr && merge->count == 1) return true;
  if (const auto* map = plan.As<PythonMap>(); map != nullptr && map->grouping.has_value()) return false;
  const bool shuffles = plan.Is<Aggregate>() || plan.Is<Join>() || plan.Is<Sort>() || plan.Is<Limit>() ||
                        plan.Is<Window>() || plan.Is<PythonWindow>();
  return !shuffles &&
         std::ranges::all_of(plan.inputs(), [](const PlanPtr& input) { return KeepsEmptyPartitions(*input); });
}

}  // namespace firesteel::core
