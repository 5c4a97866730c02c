#pragma once

#include <cstddef>

#include "exec/sort_input.h"

namespace firesteel::core {

/// The first `limit` rows of `input` in the order of `keys`, found while holding only a few times as many. Rows that
/// tie keep their order. `limit` is not zero.
SortedRows FindTopRows(const PlanPtr& input, const SortColumns& keys, size_t limit, Executor& executor);

}  // namespace firesteel::core
