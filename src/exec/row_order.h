#pragma once

#include <cstddef>
#include <cstdint>

#include "column/compare.h"
#include "column/key_encoder.h"

namespace firesteel::core {

/// Calls `loop(compare)`, with a `compare(left_row, right_row)` that is inlined for the vectors' one type. It gives
/// -1, 0 or 1 as the left row sorts before, with or after the right one.
template <typename Loop>
void WithRowOrder(const Vector& left, const Vector& right, SortDirection direction, const Loop& loop) {
  const Vector flat_left = left.Flatten();
  const Vector flat_right = right.Flatten();
  const int value_sign = direction.ascending ? 1 : -1;
  const int null_sign = direction.nulls_first ? -1 : 1;

  const auto loop_with = [&](auto compare_values) {
    const uint8_t* left_nulls = flat_left.nulls();
    const uint8_t* right_nulls = flat_right.nulls();
    if (left_nulls == nullptr && right_nulls == nullptr) {
      loop([=](size_t left_row, size_t right_row) { return value_sign * compare_values(left_row, right_row); });
      return;
    }
    loop([=](size_t left_row, size_t right_row) {
      const int left_null = left_nulls == nullptr ? 0 : left_nulls[left_row];
      const int right_null = right_nulls == nullptr ? 0 : right_nulls[right_row];
      if (left_null + right_null > 0) return null_sign * (left_null - right_null);
      return value_sign * compare_values(left_row, right_row);
    });
  };

  if (!ComparesBySlots(left.type())) {
    loop_with([&](size_t left_row, size_t right_row) {
      const int order = CompareRows(flat_left, left_row, flat_right, right_row);
      return static_cast<int>(order > 0) - static_cast<int>(order < 0);
    });
    return;
  }
  VisitScalarType(left.type().physical(), [&]<typename T> {
    loop_with([lefts = flat_left.values<T>(), rights = flat_right.values<T>()](size_t left_row, size_t right_row) {
      if (SlotsEqual(lefts[left_row], rights[right_row])) return 0;
      return SlotLess(lefts[left_row], rights[right_row]) ? -1 : 1;
    });
  });
}

}  // namespace firesteel::core
