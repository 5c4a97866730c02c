#pragma once

#include <cstddef>
#include <type_traits>

#include "column/collation.h"
#include "column/vector.h"

// The one equality and ordering of every type: NaNs are equal and largest, the two zeros tie, strings compare by
// their collation, and nested values by their parts with NULL first. key_encoder.h gives the same order as bytes.
// Slots know no collation: ask ComparesBySlots() before comparing them.
namespace firesteel::core {

template <typename T>
bool SlotsEqual(const T& left, const T& right) {
  if constexpr (std::is_floating_point_v<T>) {
    return left == right || (__builtin_isnan(left) && __builtin_isnan(right));
  } else {
    return left == right;
  }
}

template <typename T>
bool SlotLess(const T& left, const T& right) {
  if constexpr (std::is_floating_point_v<T>) {
    return !(left >= right) && !__builtin_isnan(left);
  } else if constexpr (std::is_same_v<T, StringRef>) {
    return left.prefix() != right.prefix() ? left.prefix() < right.prefix() : left.view() < right.view();
  } else {
    return left < right;
  }
}

/// Negative, zero or positive. The vectors have one type and any encoding. NULL equals NULL and comes first.
int CompareRows(const Vector& left, size_t left_row, const Vector& right, size_t right_row);

}  // namespace firesteel::core
