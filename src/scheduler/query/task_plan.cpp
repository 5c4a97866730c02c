#include "scheduler/query/task_plan.h"

#include "plan/node_definition.h"
#include "scheduler/query/column_layout.h"

namespace firesteel::core {

template const NodeKind& KindOf<TaskPlan>();
template const NodeKind& KindOf<StagePlan>();

uint32_t Exchange::PartitionCount() const {
  if (kind == Kind::kToDriver || kind == Kind::kToFiles) return 0;
  return kind == Kind::kByColumn ? ColumnPartitionCount(column_count)
                                 : count + static_cast<uint32_t>(filter_keys.size());
}

}  // namespace firesteel::core
