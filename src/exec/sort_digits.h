#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/query_context.h"
#include "column/key_encoder.h"

namespace firesteel::core {

/// Sort keys as strings of bits that compare as the rows do, cut into digits.
///
/// An entry is a 64-bit word with a digit on top and a row number below it, so sorting entries as plain integers sorts
/// rows by that digit, stably. Leading keys that are numbers or very short text take only the bits that their values
/// need, and often share one digit. The remaining keys follow as EncodedKeys.
class SortDigits {
 public:
  SortDigits(std::span<const Vector> keys, std::span<const SortDirection> directions, size_t rows, size_t threads,
             const QueryContext& context);

  /// Every row with its digit 0, in the order of the rows. Call it once.
  BudgetVector<uint64_t> TakeFirstEntries() { return std::move(packed_.front()); }

  /// The bits of an entry that hold its row.
  uint64_t row_mask() const { return row_mask_; }

  /// Whether any key goes beyond its first `level` digits.
  bool AnyHasDigit(size_t level) const { return level < packed_.size() || !encoded_.empty(); }

  /// The same for the key of one entry. If it does not, all rows that tie with it so far are equal to it.
  bool HasDigit(size_t level, uint64_t entry) const;

  /// Gives each entry its row's digit `level`, which is not 0.
  void Load(size_t level, std::span<uint64_t> entries) const;

 private:
  struct PackedKey;

  void Pack(const PackedKey& key, size_t first_row, size_t count);
  void Deposit(std::span<const uint64_t> codes, size_t first_row, size_t offset, size_t width);
  std::string_view EncodedKeyOf(uint64_t entry) const;
  size_t EncodedOffset(size_t level) const { return (level - packed_.size()) * (digit_bits_ / 8); }

  size_t digit_bits_;
  uint64_t row_mask_;
  std::vector<BudgetVector<uint64_t>> packed_;  ///< For each of the first levels, the entries of all rows.
  std::vector<EncodedKeys> encoded_;            ///< For each chunk of rows; empty if every key is packed.
};

}  // namespace firesteel::core
