#pragma once

#include <algorithm>
#include <cstddef>

#include "base/query_context.h"
#include "column/batch.h"

namespace firesteel::core {

/// Calls `visit(slice, first_row)` for pieces of a large batch that fit the cache.
template <typename Visit>
void ForEachSlice(const Batch& batch, Visit visit) {
  for (size_t first = 0; first < batch.size(); first += kBatchRows) {
    visit(batch.Slice(first, std::min(kBatchRows, batch.size() - first)), first);
  }
}

/// The same, stopping if the query is cancelled.
template <typename Visit>
void ForEachSlice(const Batch& batch, const QueryContext& context, Visit visit) {
  ForEachSlice(batch, [&](const Batch& slice, size_t first) {
    context.ThrowIfCancelled();
    visit(slice, first);
  });
}

}  // namespace firesteel::core
