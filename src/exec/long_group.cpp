#include "exec/long_group.h"

#include <utility>

#include "column/concatenate.h"
#include "exec/slices.h"

namespace firesteel::core {

size_t LongGroup::SliceRows(size_t rows) {
  constexpr size_t kMostRows = 8 * kBatchRows;
  constexpr size_t kLeastSlices = 8;
  return std::clamp<size_t>(rows / kLeastSlices, 1, kMostRows);
}

LongGroup::LongGroup(Batch rows) : in_memory_(std::move(rows)) {
  const size_t size = in_memory_.size();
  while (starts_.back() < size) starts_.push_back(std::min(size, starts_.back() + SliceRows(size)));
}

LongGroup::LongGroup(HeldRows rows) {
  for (size_t block = 0; block < rows.block_count(); ++block) {
    starts_.push_back(starts_.back() + rows.SizeOf(block).rows);
  }
  on_disk_ = std::move(rows);
}

size_t LongGroup::SliceOf(uint32_t row) const { return std::ranges::upper_bound(starts_, row) - starts_.begin() - 1; }

Batch LongGroup::Read(uint32_t begin, uint32_t end, std::span<const size_t> ordinals) const {
  if (!on_disk_) return PickColumns(in_memory_.Slice(begin, end - begin), ordinals);

  std::vector<Batch> parts;
  for (size_t slice = SliceOf(begin); StartOf(slice) < end; ++slice) {
    const uint32_t first = std::max(begin, StartOf(slice));
    const uint32_t count = std::min(end, StartOf(slice + 1)) - first;
    parts.push_back(on_disk_->Read(slice, ordinals).Slice(first - StartOf(slice), count));
  }
  if (parts.size() == 1) return std::move(parts.front());
  Schema schema;
  for (const size_t ordinal : ordinals) schema.push_back(on_disk_->schema()[ordinal]);
  return ConcatenateBatches(schema, parts);
}

}  // namespace firesteel::core
