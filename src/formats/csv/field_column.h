#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/memory.h"

namespace firesteel::core::csv {

using RowList = BudgetVector<uint32_t>;

/// The text of one column in a batch of records, unquoted. Borrowed from whoever made it.
struct FieldColumn {
  const Buffer* text = nullptr;  ///< At least 64 readable bytes lie before the first field.
  /// Row r lies strictly between the places fences[r * stride] and fences[r * stride + 1]. In plain text these are
  /// just the places of the separators, so making a column costs nothing.
  const uint32_t* fences = nullptr;
  size_t stride = 2;
  size_t size = 0;
  /// A NULL is always empty. Without these flags, every empty field is NULL.
  const uint8_t* nulls = nullptr;

  std::string_view operator[](size_t row) const {
    const uint32_t* fence = fences + (row * stride);
    return {text->data() + fence[0] + 1, fence[1] - fence[0] - 1};
  }
  bool IsNull(size_t row) const { return nulls != nullptr ? nulls[row] != 0 : (*this)[row].empty(); }
};

}  // namespace firesteel::core::csv
