#pragma once

#include <cstddef>
#include <cstdint>

#include "column/vector.h"

namespace firesteel::core {

/// For each of the positions 0 to `rows`, how many of the ascending rows `kept` lie before it. That translates a range
/// of all rows into one of the kept rows, as IGNORE NULLS and FILTER need.
inline BudgetVector<uint32_t> CountKeptBefore(const Selection& kept, size_t rows) {
  BudgetVector<uint32_t> counts(rows + 1, 0);
  for (const uint32_t row : kept) counts[row + 1] = 1;
  for (size_t row = 0; row < rows; ++row) counts[row + 1] += counts[row];
  return counts;
}

}  // namespace firesteel::core
