#include "exec/spill/placers.h"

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
constexpr size_t kSampledRowsPerRange = 300;
constexpr size_t kMostSampledRows = 3'000'000;

/// Keeps the partition of a key unrelated to its place in a hash table.
constexpr uint64_t kHashSeed = 0x243F6A8885A308D3;

void MixColumnInto(std::span<uint64_t> hashes, const Vector& column) {
  if (column.type().physical() > PhysicalType::kInt64) {
    const EncodedKeys encoded({&column, 1}, hashes.size());
    for (size_t row = 0; row < hashes.size(); ++row) hashes[row] = CombineHashes(hashes[row], HashBytes(encoded[row]));
    return;
  }
  VisitScalarType(column.type().physical(), [&]<typename T> {
    if constexpr (std::is_integral_v<T>) {
      const VectorReader<T> values(column);
      for (size_t row = 0; row < hashes.size(); ++row) {
        hashes[row] = CombineHashes(hashes[row], values.IsNull(row) ? kHashSeed : static_cast<uint64_t>(values[row]));
      }
    }
  });
}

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
  Ranges(std::span<const size_t> keys, std::span<const SortDirection> directions, Ties ties)
      : keys_(keys.begin(), keys.end()), directions_(directions.begin(), directions.end()), ties_(ties) {}

  uint32_t count() const { return static_cast<uint32_t>(bounds_.size() + 1); }

  void ChooseBounds(const HeldRows& rows, size_t count, const QueryContext& context) {
    const std::vector<Mark> sample = Sample(rows, std::min(kSampledRowsPerRange * count, kMostSampledRows), context);
    count = std::min(count, sample.size());
    const double step = static_cast<double>(sample.size()) / static_cast<double>(count);
    double target = step;
    for (size_t index = 0; index < sample.size() && bounds_.size() + 1 < count; ++index) {
      if (static_cast<double>(index + 1) < target || (!bounds_.empty() && bounds_.back() == sample[index])) continue;
      bounds_.push_back(sample[index]);
      prefixes_.push_back(PrefixOf(sample[index].key));
      target += step;
    }
  }

  void operator()(size_t index, const Batch& block, uint32_t* partitions) const {
    const EncodedKeys encoded(PickColumns(block, keys_).columns(), block.size(), directions_);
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
  size_t TieBreak(size_t block) const { return ties_ == Ties::kInOrder ? block : 0; }

  /// About `wanted` rows, or all, sorted.
  std::vector<Mark> Sample(const HeldRows& rows, size_t wanted, const QueryContext& context) const {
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
      const Batch keys = rows.Read(block, keys_).Select(Selection(std::move(chosen)));
      const EncodedKeys encoded(keys.columns(), keys.size(), directions_);
      for (size_t row = 0; row < keys.size(); ++row) {
        by_block[block].push_back({.key = std::string(encoded[row]), .block = TieBreak(block)});
      }
    });
    std::vector<Mark> sample;
    for (std::vector<Mark>& marks : by_block) std::ranges::move(marks, std::back_inserter(sample));
    std::ranges::sort(sample);
    return sample;
  }

  std::vector<size_t> keys_;
  std::vector<SortDirection> directions_;
  Ties ties_;
  std::vector<Mark> bounds_;  ///< The last of each range but the last.
  std::vector<uint64_t> prefixes_;
};

}  // namespace

Placer PlaceByHash(std::vector<size_t> keys, uint32_t count) {
  return {count, [keys = std::move(keys), count](size_t /*index*/, const Batch& block, uint32_t* partitions) {
            ForEachSlice(block, [&](const Batch& slice, size_t first) {
              BudgetVector<uint64_t> hashes(slice.size(), kHashSeed);
              for (const size_t key : keys) MixColumnInto(hashes, slice.column(key));
              std::ranges::transform(hashes, partitions + first, [count](uint64_t hash) {
                return static_cast<uint32_t>(((hash >> 32U) * count) >> 32U);
              });
            });
          }};
}

Placer PlaceByRange(const HeldRows& rows, std::span<const size_t> keys, std::span<const SortDirection> directions,
                    uint32_t count, Ties ties, const QueryContext& context) {
  Ranges ranges(keys, directions, ties);
  ranges.ChooseBounds(rows, count, context);
  return {ranges.count(), std::move(ranges)};
}

}  // namespace firesteel::core
