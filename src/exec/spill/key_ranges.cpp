#include "exec/spill/key_ranges.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "base/hash.h"
#include "base/threads.h"
#include "exec/slices.h"

namespace firesteel::core {
namespace {

/// Spark samples as many to find the ranges, so where that is all the rows the ranges are Spark's.
constexpr size_t kSparksRowsPerRange = 300;
constexpr size_t kRowsPerPiece = 128;
constexpr size_t kLeastRowsPerRange = 4;
constexpr size_t kMostSampledRows = 3'000'000;
constexpr size_t kShareOfBudgetForSample = 16;

/// The block of every row whose ties stay together. A mark with a lower one lies just before all rows of its key.
constexpr size_t kAnyBlock = 1;

/// A row's place in the order: its encoded key, and then its block if ties may be split.
struct Mark {
  std::string key;
  size_t block = 0;

  auto operator<=>(const Mark&) const = default;
};

/// The first bytes of an encoded key, as a number that never contradicts the order.
uint64_t PrefixOf(std::string_view key) {
  uint64_t bytes = 0;
  std::memcpy(&bytes, key.data(), std::min(key.size(), sizeof(bytes)));
  return std::byteswap(bytes);
}

class Ranges {
 public:
  Ranges(SortColumns keys, Ties ties) : keys_(std::move(keys)), ties_(ties) {}

  uint32_t count() const { return static_cast<uint32_t>(bounds_.size() + 1); }
  const std::vector<Mark>& bounds() const { return bounds_; }

  void AddBound(const Mark& mark) {
    bounds_.push_back(mark);
    prefixes_.push_back(PrefixOf(mark.key));
  }

  bool HasOneKey(size_t range) const {
    return ties_ == Ties::kTogether && range > 0 && range < bounds_.size() && bounds_[range - 1].block != kAnyBlock;
  }

  void ChooseAsSpark(const HeldRows& rows, size_t count, const QueryContext& context) {
    const std::vector<Mark> sample = Sample(rows, count, kSparksRowsPerRange, context);
    count = std::min(count, sample.size());
    const double step = static_cast<double>(sample.size()) / static_cast<double>(count);
    double target = step;
    for (size_t index = 0; index < sample.size() && bounds_.size() + 1 < count; ++index) {
      if (static_cast<double>(index + 1) < target || (!bounds_.empty() && bounds_.back() == sample[index])) continue;
      AddBound(sample[index]);
      target += step;
    }
  }

  /// About `count` ranges, none of which has much more than its share of the rows unless it has one key.
  void ChooseEvenly(const HeldRows& rows, size_t count, const QueryContext& context) {
    const std::vector<Mark> sample = Sample(rows, count, kRowsPerPiece, context);
    const auto step = static_cast<ptrdiff_t>((sample.size() + count - 1) / count);
    for (auto next = sample.begin(); next != sample.end();) {
      const auto equal = std::ranges::equal_range(sample, next[std::min(step, sample.end() - next) - 1]);
      next = equal.end();
      const bool stands_alone = ties_ == Ties::kTogether && 2 * std::ssize(equal) >= step;
      if (stands_alone) AddBound({.key = equal.front().key, .block = kAnyBlock - 1});
      if (stands_alone || next != sample.end()) AddBound(equal.front());
    }
  }

  void operator()(size_t index, const Batch& block, uint32_t* partitions) const {
    const EncodedKeys encoded(PickColumns(block, keys_.indices).columns(), block.size(), keys_.directions);
    const auto place_of = [](const Mark& mark) { return std::tuple(std::string_view(mark.key), mark.block); };
    for (size_t row = 0; row < block.size(); ++row) {
      const uint64_t prefix = PrefixOf(encoded[row]);
      size_t range = std::ranges::lower_bound(prefixes_, prefix) - prefixes_.begin();
      if (range < prefixes_.size() && prefixes_[range] == prefix) {
        const auto rest = std::span(bounds_).subspan(range);
        range += std::ranges::lower_bound(rest, std::tuple(encoded[row], TieBreak(index)), {}, place_of) - rest.begin();
      }
      partitions[row] = static_cast<uint32_t>(range);
    }
  }

 private:
  size_t TieBreak(size_t block) const { return ties_ == Ties::kInOrder ? block : kAnyBlock; }

  /// About `per_range` rows for each of `count` ranges, or fewer if rows are wide. Sorted.
  std::vector<Mark> Sample(const HeldRows& rows, size_t count, size_t per_range, const QueryContext& context) const {
    const size_t mark_bytes = sizeof(Mark) + (rows.size().bytes / std::max<size_t>(1, rows.size().rows));
    const size_t affordable = std::min(kMostSampledRows, MemoryBudget::Limit() / kShareOfBudgetForSample / mark_bytes);
    const size_t wanted = std::max(std::min(per_range * count, affordable), kLeastRowsPerRange * count);
    const uint64_t threshold = UINT64_MAX / std::max<size_t>(1, (rows.size().rows + wanted - 1) / wanted);
    std::vector<uint64_t> first_rows{0};
    for (size_t block = 0; block < rows.block_count(); ++block) {
      first_rows.push_back(first_rows.back() + rows.SizeOf(block).rows);
    }
    std::vector<std::vector<Mark>> by_block(rows.block_count());
    ParallelFor(context.threads(), rows.block_count(), [&](size_t block) {
      context.ThrowIfCancelled();
      BudgetVector<uint32_t> chosen;
      for (uint32_t row = 0; row < rows.SizeOf(block).rows; ++row) {
        if (HashInteger(first_rows[block] + row) <= threshold) chosen.push_back(row);
      }
      if (chosen.empty()) return;
      const Batch keys = rows.Read(block, keys_.indices).Select(Selection(std::move(chosen)));
      const EncodedKeys encoded(keys.columns(), keys.size(), keys_.directions);
      for (size_t row = 0; row < keys.size(); ++row) {
        by_block[block].push_back({.key = std::string(encoded[row]), .block = TieBreak(block)});
      }
    });
    std::vector<Mark> sample;
    for (std::vector<Mark>& marks : by_block) std::ranges::move(marks, std::back_inserter(sample));
    std::ranges::sort(sample);
    return sample;
  }

  SortColumns keys_;
  Ties ties_;
  std::vector<Mark> bounds_;  ///< The last of each range but the last.
  std::vector<uint64_t> prefixes_;
};

}  // namespace

Placer PlaceByRange(const HeldRows& rows, const SortColumns& keys, uint32_t count, const QueryContext& context) {
  return PlaceByBounds(ChooseBounds(rows, keys, count, context), keys);
}

std::vector<std::string> ChooseBounds(const HeldRows& rows, const SortColumns& keys, uint32_t count,
                                      const QueryContext& context) {
  Ranges ranges(keys, Ties::kTogether);
  ranges.ChooseAsSpark(rows, count, context);
  std::vector<std::string> bounds;
  for (const Mark& bound : ranges.bounds()) bounds.push_back(bound.key);
  return bounds;
}

Placer PlaceByBounds(std::span<const std::string> bounds, const SortColumns& keys) {
  Ranges ranges(keys, Ties::kTogether);
  for (const std::string& key : bounds) ranges.AddBound({.key = key, .block = kAnyBlock});
  return {ranges.count(), std::move(ranges)};
}

std::vector<KeyRange> CutIntoKeyRanges(HeldRows rows, const SortColumns& keys, Ties ties, const QueryContext& context) {
  const Room room(context);
  const Footprint all = rows.size();
  const uint32_t count = room.PieceCount(all);
  const bool has_one_key = ties == Ties::kTogether && keys.indices.empty();
  std::vector<KeyRange> pieces;
  if (count == 1 || has_one_key) {
    pieces.push_back({.rows = std::move(rows), .has_one_key = has_one_key});
    return pieces;
  }

  Ranges ranges(keys, ties);
  ranges.ChooseEvenly(rows, count, context);
  const size_t column_count = rows.schema().size();
  const Placer placer{ranges.count(), std::cref(ranges)};
  for (HeldRows& range : Shuffle(std::move(rows), column_count, placer, context).Partitions()) {
    const bool is_one_key = ranges.HasOneKey(range.PartitionOf(0));
    // The sample counts rows, so a range of wide ones comes out too large.
    const bool is_too_large = range.size().WorkingBytes() > room.piece_bytes() + (room.piece_bytes() / 2);
    if (is_too_large && !is_one_key && range.size().rows < all.rows) {
      std::ranges::move(CutIntoKeyRanges(std::move(range), keys, ties, context), std::back_inserter(pieces));
    } else {
      pieces.push_back({.rows = std::move(range), .has_one_key = is_one_key});
    }
  }
  return pieces;
}

}  // namespace firesteel::core
