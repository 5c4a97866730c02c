#pragma once

#include <cstddef>

#include "column/compare.h"

namespace firesteel::core {

/// CompareRows for two vectors of one scalar type, which is known when compiling.
template <typename T>
class SlotComparer {
 public:
  SlotComparer(const Vector& left, const Vector& right) : left_(left), right_(right) {}

  bool Equal(size_t left_row, size_t right_row) const {
    return !left_.IsNull(left_row) && SlotsEqual(left_[left_row], right_[right_row]);
  }
  bool Less(size_t left_row, size_t right_row) const { return SlotLess(left_[left_row], right_[right_row]); }

 private:
  VectorReader<T> left_;
  VectorReader<T> right_;
};

struct NestedComparer {
  const Vector& left;
  const Vector& right;

  bool Equal(size_t left_row, size_t right_row) const { return CompareRows(left, left_row, right, right_row) == 0; }
  bool Less(size_t left_row, size_t right_row) const { return CompareRows(left, left_row, right, right_row) < 0; }
};

/// Calls `use` with the comparer for two vectors of one type. Only the left row of Equal() may be NULL.
template <typename Use>
Vector WithComparer(const Vector& left, const Vector& right, const Use& use) {
  if (!ComparesBySlots(left.type())) return use(NestedComparer{left, right});
  return VisitScalarType(left.type().physical(), [&]<typename T> { return use(SlotComparer<T>(left, right)); });
}

}  // namespace firesteel::core
