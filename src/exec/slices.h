#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "base/query_context.h"
#include "column/batch.h"
#include "plan/table.h"

// Parts of a batch.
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

/// Gives such pieces to `emit` until it has had enough.
inline Flow EmitSlices(const Batch& batch, const BatchCallback& emit, size_t most_rows = kBatchRows) {
  if (batch.size() <= most_rows) return emit(batch);
  for (size_t first = 0; first < batch.size(); first += most_rows) {
    if (emit(batch.Slice(first, std::min(most_rows, batch.size() - first))) == Flow::kEnough) return Flow::kEnough;
  }
  return Flow::kMore;
}

inline Batch PickColumns(const Batch& batch, std::span<const size_t> ordinals) {
  std::vector<Vector> columns;
  for (const size_t ordinal : ordinals) columns.push_back(batch.column(ordinal));
  return {std::move(columns), batch.size()};
}

}  // namespace firesteel::core
