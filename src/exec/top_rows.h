#pragma once

#include <cstddef>

#include "exec/sort_input.h"
#include "exec/spill/held_rows.h"

namespace firesteel::core {

/// Rows of `input` among which are the first `limit` in the order of `keys`: at most that many from each thread, if
/// they fit in memory. A stable sort by the keys, and then by an added last column, keeps the order of rows that tie.
/// `limit` is not zero.
HeldRows FindTopCandidates(const PlanPtr& input, const SortColumns& keys, size_t limit, Executor& executor);

}  // namespace firesteel::core
