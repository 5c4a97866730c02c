#pragma once

#include <cstddef>
#include <span>

#include "column/vector.h"

namespace firesteel::core {

/// Row i of `values` is meant for row rows[i].
struct ScatteredRows {
  Vector values;
  Selection rows;
};

/// The vector of `size` rows that `parts` make up. Each part's rows ascend. Each row is in at least one part, and the
/// last of those counts.
Vector Scatter(const DataType& type, size_t size, std::span<const ScatteredRows> parts);

/// 0, 1, ..., size - 1.
Selection AllRows(size_t size);

/// The rows below `size` that are not in `rows`.
Selection OtherRows(const Selection& rows, size_t size);

}  // namespace firesteel::core
