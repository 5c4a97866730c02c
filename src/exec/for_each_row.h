#pragma once

#include <algorithm>
#include <cstddef>

#include "base/query_context.h"

namespace firesteel::core {

/// A loop over all rows of a large input, which stops if the query is cancelled.
template <typename Visit>
void ForEachRow(size_t rows, const QueryContext& context, Visit visit) {
  constexpr size_t kRowsBetweenChecks = size_t{1} << 16U;
  for (size_t first = 0; first < rows; first += kRowsBetweenChecks) {
    context.ThrowIfCancelled();
    for (size_t row = first; row < std::min(rows, first + kRowsBetweenChecks); ++row) visit(row);
  }
}

}  // namespace firesteel::core
