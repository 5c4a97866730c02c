#pragma once

#include <algorithm>
#include <cstddef>

#include "base/query_context.h"
#include "base/threads.h"

// Loops over all rows of a large input, which stop if the query is cancelled.
namespace firesteel::core {

/// Calls `visit(first_row, count)` on up to `threads` threads.
template <typename Visit>
void ForEachRange(size_t rows, size_t threads, const QueryContext& context, Visit visit) {
  constexpr size_t kRangeRows = size_t{1} << 15U;
  ParallelFor(threads, (rows + kRangeRows - 1) / kRangeRows, [&](size_t range) {
    context.ThrowIfCancelled();
    visit(range * kRangeRows, std::min(kRangeRows, rows - (range * kRangeRows)));
  });
}

/// In order.
template <typename Visit>
void ForEachRow(size_t rows, const QueryContext& context, Visit visit) {
  ForEachRange(rows, 1, context, [&visit](size_t first, size_t count) {
    for (size_t row = first; row < first + count; ++row) visit(row);
  });
}

}  // namespace firesteel::core
