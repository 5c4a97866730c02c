#pragma once

#include <cstdint>
#include <vector>

#include "plan/plan.h"
#include "scheduler/cluster/cluster.h"

// Rows that lie on a cluster's executors as the outputs of a stage, which need not have run yet.
namespace firesteel::core {

struct StagedRows {
  /// Each task gives a run of the rows to partition 0, as blocks from EncodeBatch().
  StagePtr stage;
  /// Instead, they are as in column_layout.h.
  bool is_by_column = false;
  /// For each task, the partition that users see. If it is empty, each task is a partition.
  std::vector<uint32_t> partition_of_task;
  uint32_t partitions = 0;  ///< Only with the above.
};

/// A Table that a query on a cluster reads from there.
class StagedTable {
 public:
  virtual ~StagedTable() = default;

  /// Without a stage, the table is read in the driver like any other.
  virtual StagedRows ToStage(Cluster& cluster, QueryContext& context) const = 0;
};

/// The stage of StagedRows with a task for each partition of a plan from PreparePlan(). The stages below it run now.
/// Call it on a deep stack.
StagePtr PlanToStage(const PlanPtr& prepared, Cluster& cluster, QueryContext& context);

}  // namespace firesteel::core
