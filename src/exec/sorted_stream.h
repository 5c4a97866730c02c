#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "exec/long_group.h"
#include "exec/morsel_tasks.h"
#include "exec/sort_input.h"

// Sorts any number of rows. If they do not fit in memory they are divided on disk into ranges of the keys, and each
// range is sorted by the thread that reads it, so nothing is merged.
namespace firesteel::core {

struct SortRequest {
  SortColumns keys;
  size_t column_count = 0;  ///< The first of the input's, which are given.

  /// If set, each batch is whole groups of rows that tie in this many leading keys, and may be of any size.
  std::optional<size_t> group_keys;

  /// Whether each partition is sorted by itself. Otherwise the result is one partition.
  bool within_partitions = false;

  /// The most rows to give. Only without groups, and for one partition.
  size_t limit = SIZE_MAX;

  /// If set, such batches of groups go to this instead, and the stream has what it emits. Threads share it.
  std::function<Flow(const Batch& groups, const BatchCallback& emit)> compute_groups;

  /// If set, this gives the morsels that stand for a long group, which then need not fit in memory.
  std::function<std::vector<MorselTask>(LongGroup group, size_t threads)> compute_long_group;
};

Stream StreamSorted(const PlanPtr& input, const SortRequest& request, Executor& executor);

/// The same for rows that are all in one partition.
Stream StreamSorted(HeldRows rows, const SortRequest& request, const QueryContext& context);

}  // namespace firesteel::core
