#pragma once

#include <cstddef>
#include <optional>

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
};

Stream StreamSorted(const PlanPtr& input, const SortRequest& request, Executor& executor);

/// The same for rows that are already sorted.
Stream StreamOf(const SortedRows& sorted, const SortRequest& request, const QueryContext& context);

}  // namespace firesteel::core
