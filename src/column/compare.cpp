#include "column/compare.h"

#include <algorithm>

#include "column/collator.h"

namespace firesteel::core {
namespace {

template <typename T>
int CompareSlots(const T& left, const T& right) {
  if (SlotLess(left, right)) return -1;
  return SlotLess(right, left) ? 1 : 0;
}

template <typename T>
T SlotAt(const Vector& vector, size_t row) {
  if constexpr (std::is_same_v<T, Int128>) {
    if (vector.encoding() == Encoding::kNarrow) return vector.base().values<int64_t>()[row];
  }
  return vector.values<T>()[row];
}

int CompareLists(const Vector& left, ListEntry left_entry, const Vector& right, ListEntry right_entry) {
  for (size_t i = 0; i < std::min(left_entry.size, right_entry.size); ++i) {
    const int order = CompareRows(left, left_entry.offset + i, right, right_entry.offset + i);
    if (order != 0) return order;
  }
  return CompareSlots(left_entry.size, right_entry.size);
}

int CompareStructs(const Vector& left, size_t left_row, const Vector& right, size_t right_row) {
  for (size_t i = 0; i < left.type().fields().size(); ++i) {
    const int order = CompareRows(left.child(i), left_row, right.child(i), right_row);
    if (order != 0) return order;
  }
  return 0;
}

}  // namespace

int CompareRows(const Vector& left, size_t left_row, const Vector& right, size_t right_row) {
  if (left.is_constant()) return CompareRows(left.base(), 0, right, right_row);
  if (right.is_constant()) return CompareRows(left, left_row, right.base(), 0);
  if (left.is_dictionary()) return CompareRows(left.base(), left.indices()[left_row], right, right_row);
  if (right.is_dictionary()) return CompareRows(left, left_row, right.base(), right.indices()[right_row]);

  const bool left_is_null = left.IsNull(left_row);
  const bool right_is_null = right.IsNull(right_row);
  if (left_is_null || right_is_null) return CompareSlots(right_is_null, left_is_null);

  const PhysicalType physical = left.type().physical();
  if (physical == PhysicalType::kStruct) return CompareStructs(left, left_row, right, right_row);
  if (physical == PhysicalType::kList) {
    return CompareLists(left.child(), left.values<ListEntry>()[left_row], right.child(),
                        right.values<ListEntry>()[right_row]);
  }
  if (left.type().IsCollated()) {
    return CompareCollated(left.type().collation(), left.values<StringRef>()[left_row].view(),
                           right.values<StringRef>()[right_row].view());
  }
  return VisitScalarType(
      physical, [&]<typename T> { return CompareSlots(SlotAt<T>(left, left_row), SlotAt<T>(right, right_row)); });
}

}  // namespace firesteel::core
