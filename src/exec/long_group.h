#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "exec/spill/held_rows.h"

namespace firesteel::core {

/// The sorted rows of a group that is too long for one thread, or for memory, cut into slices. Thread-safe.
class LongGroup {
 public:
  /// The most that a slice has, in a group of `rows`.
  static size_t SliceRows(size_t rows);

  explicit LongGroup(Batch rows);

  /// Each block is a slice.
  explicit LongGroup(HeldRows rows);

  bool in_memory() const { return !on_disk_; }
  uint32_t size() const { return starts_.back(); }
  size_t slice_count() const { return starts_.size() - 1; }

  /// The start of the slice after the last is size().
  uint32_t StartOf(size_t slice) const { return starts_[slice]; }
  uint32_t SizeOf(size_t slice) const { return starts_[slice + 1] - starts_[slice]; }
  size_t SliceOf(uint32_t row) const;

  /// These columns of the rows [begin, end), of which there is at least one.
  Batch Read(uint32_t begin, uint32_t end, std::span<const size_t> ordinals) const;
  Batch ReadSlice(size_t slice, std::span<const size_t> ordinals) const {
    return Read(StartOf(slice), StartOf(slice + 1), ordinals);
  }

 private:
  Batch in_memory_;
  std::optional<HeldRows> on_disk_;
  std::vector<uint32_t> starts_{0};
};

/// Calls `visit(part, first, count)` for each run of the ascending `places` that lies in one part.
template <typename PartOf, typename Visit>
void ForEachRunInOnePart(std::span<const uint32_t> places, const PartOf& part_of, const Visit& visit) {
  for (size_t first = 0, count = 0; first < places.size(); first += count) {
    const size_t part = part_of(places[first]);
    const std::span<const uint32_t> rest = places.subspan(first);
    count = std::ranges::partition_point(rest, [&](uint32_t place) { return part_of(place) == part; }) - rest.begin();
    visit(part, first, count);
  }
}

}  // namespace firesteel::core
