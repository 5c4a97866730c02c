#include "functions/windows/window_kernel.h"

#include "functions/aggregates/arguments.h"
#include "functions/windows/kept_rows.h"

namespace firesteel::core {

CountedVector::CountedVector(const Vector& values, bool ignore_nulls) : counted_(values) {
  if (!ignore_nulls || !values.MayHaveNulls()) return;
  const Selection rows = RowsWithoutNulls({&values, 1});
  counted_ = values.Select(rows);
  counts_ = CountKeptBefore(rows, values.size());
}

void CountedVector::CountBefore(std::span<uint32_t> places) const {
  if (counts_.empty()) return;
  for (uint32_t& place : places) place = counts_[place];
}

}  // namespace firesteel::core
