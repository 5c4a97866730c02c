#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "column/vector.h"
#include "sources/parquet/runs.h"

namespace firesteel::core::parquet_files {

/// The entries [begin, end) of a page.
struct Span {
  size_t begin;
  size_t end;

  size_t size() const { return end - begin; }
};

/// Which entries have a value: a bit for each, and counts that tell which value it is.
class Presence {
 public:
  /// Those whose level is `not_null`. `definitions` must be padded as a Buffer is.
  static Presence OfLevels(std::span<const int16_t> definitions, int16_t not_null);

  /// From `count` levels of one bit, which are never widened.
  static Presence OfRuns(RunReader runs, size_t count);

  bool Has(size_t entry) const { return (words_[entry / 64] >> (entry % 64)) % 2 != 0; }

  /// `entry` may be the end.
  size_t ValuesBefore(size_t entry) const {
    return ranks_[entry / 64] + std::popcount(words_[entry / 64] & ((uint64_t{1} << (entry % 64)) - 1));
  }

  /// A number for each entry: the next of `numbers` where it has a value, and elsewhere `filler`.
  Selection Spread(Span span, const Selection& numbers, uint32_t filler) const;

  /// A byte for each entry, 1 where it has no value.
  Buffer Nulls(Span span) const;

 private:
  explicit Presence(size_t entries) : words_((entries / 64) + 1, 0), ranks_(words_.size()) {}

  BudgetVector<uint64_t> words_;
  BudgetVector<uint32_t> ranks_;  ///< The values before each word.
};

}  // namespace firesteel::core::parquet_files
