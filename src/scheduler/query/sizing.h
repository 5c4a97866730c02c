#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/query_context.h"
#include "plan/plan.h"
#include "scheduler/cluster/stage.h"
#include "scheduler/cluster/stage_task.h"

namespace firesteel::core {

/// For tests: no rows are too few to be shuffled, and no join with a key is a broadcast.
inline const Setting<bool> kAlwaysShuffle{"spark.firesteel.test.alwaysShuffle", "false"};

/// The choices of one query that depend on sizes, with Spark's settings for them. Bytes are those of encoded blocks.
class Sizing {
 public:
  Sizing(const PlanPtr& plan, const QueryContext& context);

  bool always_shuffles() const { return always_shuffles_; }

  /// The same for all shuffles of the query, so that one can serve several operators.
  uint32_t shuffle_partitions() const { return shuffle_partitions_; }

  bool Broadcasts(uint64_t bytes) const;

  /// Whether dividing them would cost more than it saves.
  bool AreFew(uint64_t bytes) const { return !always_shuffles_ && bytes <= least_bytes_; }

  /// Whether they are not too many for one task.
  bool FitPartition(uint64_t bytes) const { return bytes <= advised_bytes_; }

  /// Runs of neighbours that are each worth a task.
  std::vector<IndexRange> MergeSmall(std::span<const uint64_t> bytes) const;

  /// The same if the settings allow it, else each by itself.
  std::vector<IndexRange> TaskRanges(std::span<const uint64_t> bytes) const;

  /// Partitions of a join's side with more bytes than this are split.
  uint64_t SkewedBytes(std::vector<uint64_t> partition_bytes) const;

  /// Runs of the `tasks` that wrote a skewed partition.
  std::vector<IndexRange> Split(uint64_t bytes, uint32_t tasks) const;

 private:
  const Settings& settings_;
  uint64_t cores_;
  bool always_shuffles_;
  bool merges_;
  uint64_t least_bytes_;
  uint64_t advised_bytes_;
  uint32_t shuffle_partitions_ = 1;
};

/// Runs of neighbours that each have about `target` bytes.
std::vector<IndexRange> MergeUpTo(uint64_t target, std::span<const uint64_t> bytes);
std::vector<IndexRange> EachAlone(size_t count);

/// As they would take in memory.
double EstimateBytes(double rows, std::span<const Attribute> columns);

}  // namespace firesteel::core
