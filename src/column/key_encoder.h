#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "column/vector.h"

namespace firesteel::core {

struct SortDirection {
  bool ascending = true;
  bool nulls_first = true;

  bool operator==(const SortDirection&) const = default;
};

/// One byte string a row, such that comparing the bytes compares the rows, and equal rows have equal bytes. No key is
/// a prefix of another. Sorts, joins, aggregations and set functions all use it for keys of any type.
class EncodedKeys {
 public:
  EncodedKeys() = default;

  /// `directions` has an entry a column, or is empty when only equality matters.
  EncodedKeys(std::span<const Vector> columns, size_t rows, std::span<const SortDirection> directions = {});

  size_t size() const { return offsets_.empty() ? 0 : offsets_.size() - 1; }

  /// Followed by at least MemoryBudget::kPadding readable bytes.
  std::string_view operator[](size_t row) const {
    return {bytes_.data() + offsets_[row], offsets_[row + 1] - offsets_[row]};
  }

 private:
  Buffer bytes_;
  BudgetVector<size_t> offsets_;
};

}  // namespace firesteel::core
