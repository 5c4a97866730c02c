#pragma once

#include <memory>
#include <string>
#include <vector>

#include "exec/executor.h"
#include "scheduler/query/staged_table.h"
#include "sources/file_write.h"

// Runs plans from PreparePlan() on a cluster. Call these on a deep stack.
namespace firesteel::core {

/// Where a plan runs. nullptr means this process: there is no cluster, or the plan only reshapes rows that are here.
std::shared_ptr<Cluster> ClusterFor(const Plan& plan, const Settings& settings);

/// A plan for an Executor of this process, which gives the rows from wherever they are computed. Those of a cluster
/// come as one partition.
PlanPtr WhereItRuns(const PlanPtr& prepared, const Settings& settings);

/// Starts the plan wherever it runs, and keeps its partitions.
Stream StartInPartitions(const PlanPtr& prepared, Executor& executor);

/// For RunWriters.
std::vector<std::string> WriteOnCluster(const PlanPtr& prepared, const FileWrite& write, Cluster& cluster,
                                        QueryContext& context);

/// Rows for the cache. The stages below the last run now.
StagedRows CacheOnCluster(const PlanPtr& prepared, StorageLevel level, Cluster& cluster, QueryContext& context);

/// The stages. Unless it `runs` them, they are those that estimates would lead to.
std::string ExplainStages(const PlanPtr& prepared, bool runs, Cluster& cluster, QueryContext& context);

}  // namespace firesteel::core
