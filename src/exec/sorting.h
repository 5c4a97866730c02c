#pragma once

#include <cstddef>
#include <span>

#include "base/query_context.h"
#include "column/key_encoder.h"

namespace firesteel::core {

/// The row numbers 0 to rows - 1 in the order of `keys`, one direction each. Stable. Uses up to `threads` threads.
Selection SortRows(std::span<const Vector> keys, std::span<const SortDirection> directions, size_t rows, size_t threads,
                   const QueryContext& context);

}  // namespace firesteel::core
