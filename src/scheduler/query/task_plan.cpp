#include "scheduler/query/task_plan.h"

#include "plan/node_definition.h"

namespace firesteel::core {

template const NodeKind& KindOf<TaskPlan>();
template const NodeKind& KindOf<StagePlan>();

uint32_t Exchange::PartitionCount() const {
  if (kind == Kind::kToDriver || kind == Kind::kToFiles) return 0;
  return static_cast<uint32_t>(kind == Kind::kByColumn ? column_count + 1 : count + filter_keys.size());
}

}  // namespace firesteel::core
