#pragma once

#include <cstdint>
#include <vector>

#include "column/vector.h"
#include "plan/expr.h"

namespace firesteel::core {

/// What is known of the values of one column in some rows of a file.
struct Zone {
  bool may_have_nulls = true;
  bool may_have_values = true;
  Vector least;  ///< One row; both exist, or neither.
  Vector greatest;
};

struct RowRange {
  uint64_t begin = 0;
  uint64_t end = 0;
};

/// Whether statistics could ever rule a row out.
bool CanUseStatistics(const Expr& predicate);

/// Whether a row of the zone may pass a test that reads only this column.
bool MayMatch(const Zone& zone, const Expr& test);

/// The rows of [0, rows) that lie in none of `ruled_out`.
std::vector<RowRange> Complement(std::vector<RowRange> ruled_out, uint64_t rows);

}  // namespace firesteel::core
