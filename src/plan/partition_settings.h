#pragma once

#include <cstddef>
#include <cstdint>

#include "base/query_context.h"
#include "base/settings.h"

// Settings that decide how many partitions there are.
namespace firesteel::core {

inline const Setting<int64_t> kShufflePartitions{"spark.sql.shuffle.partitions", "200"};
inline const Setting<bool> kAdaptive{"spark.sql.adaptive.enabled", "true"};
inline const Setting<bool> kMergesSmallPartitions{"spark.sql.adaptive.coalescePartitions.enabled", "true"};
inline const Setting<ByteSize> kAdvisoryPartitionBytes{"spark.sql.adaptive.advisoryPartitionSizeInBytes", "64m"};

/// Set for each query on a cluster.
inline const Setting<int64_t> kClusterCores{"spark.firesteel.internal.clusterCores", "0"};

/// Into how many partitions a source divides its rows unless it is told.
inline size_t DefaultParallelism(const QueryContext& context) {
  const int64_t cores = context.settings().Get(kClusterCores);
  return cores > 0 ? static_cast<size_t>(cores) : context.threads();
}

}  // namespace firesteel::core
