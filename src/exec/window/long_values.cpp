#include "exec/window/long_values.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "base/threads.h"
#include "column/vector_builder.h"

namespace firesteel::core {

LongValues::LongValues(const LongGroup& rows, size_t column, bool ignore_nulls, size_t threads,
                       const QueryContext& context)
    : rows_(rows),
      column_(column),
      ignore_nulls_(ignore_nulls),
      context_(context),
      type_(rows.Read(0, 1, {&column, 1}).column(0).type()),
      counts_(rows.slice_count() + 1, 0) {
  for (size_t slice = 0; slice < rows.slice_count(); ++slice) counts_[slice + 1] = rows.SizeOf(slice);
  if (ignore_nulls) {
    ParallelFor(threads, rows.slice_count(),
                [&](size_t slice) { ReadSlice(slice).CountBefore({&counts_[slice + 1], 1}); });
  }
  std::partial_sum(counts_.begin(), counts_.end(), counts_.begin());
}

CountedVector LongValues::ReadSlice(size_t slice) const {
  context_.ThrowIfCancelled();
  return {rows_.ReadSlice(slice, {&column_, 1}).column(0), ignore_nulls_};
}

void LongValues::CountBefore(std::span<uint32_t> places) const {
  if (!ignore_nulls_) return;
  const auto slice_of = [this](uint32_t place) { return rows_.SliceOf(place); };
  ForEachRunInOnePart(places, slice_of, [&](size_t slice, size_t first, size_t count) {
    const std::span<uint32_t> run = places.subspan(first, count);
    for (uint32_t& place : run) place -= rows_.StartOf(slice);
    if (run.back() > 0) ReadSlice(slice).CountBefore(run);
    for (uint32_t& place : run) place += counts_[slice];
  });
}

Vector LongValues::At(const Selection& numbers) const {
  VectorBuilder values(type_, numbers.size());
  const auto slice_of = [this](uint32_t number) -> size_t {
    return std::ranges::upper_bound(counts_, number) - counts_.begin() - 1;
  };
  ForEachRunInOnePart(numbers, slice_of, [&](size_t slice, size_t first, size_t count) {
    BudgetVector<uint32_t> in_slice(count);
    for (size_t index = 0; index < count; ++index) in_slice[index] = numbers[first + index] - counts_[slice];
    values.AppendVector(ReadSlice(slice).At(Selection(std::move(in_slice))));
  });
  return values.Finish();
}

}  // namespace firesteel::core
