#include <algorithm>
#include <limits>

#include "column/vector.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "column/bounds.cpp"
#include "base/simd_targets.h"
// The order of these two is Highway's.
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace firesteel::core::HWY_NAMESPACE {
namespace {

/// The compiler vectorises both loops.
template <typename T>
std::optional<Bounds> BoundsOfSlots(const T* values, const uint8_t* nulls, size_t size) {
  constexpr T kLowest = std::numeric_limits<T>::min();
  constexpr T kHighest = std::numeric_limits<T>::max();
  T min = kHighest;
  T max = kLowest;
  if (nulls == nullptr) {
    for (const T value : std::span(values, size)) {
      min = std::min(min, value);
      max = std::max(max, value);
    }
  } else {
    for (size_t row = 0; row < size; ++row) {
      const T value = values[row];
      min = std::min(min, nulls[row] != 0 ? kHighest : value);
      max = std::max(max, nulls[row] != 0 ? kLowest : value);
    }
  }
  if (min > max) return std::nullopt;
  return Bounds{min, max};
}

std::optional<Bounds> ScanBounds(const Vector& flat) {
  return VisitIntegerType(flat.type().physical(),
                          [&]<typename T> { return BoundsOfSlots(flat.values<T>(), flat.nulls(), flat.size()); });
}

}  // namespace
}  // namespace firesteel::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace firesteel::core {

HWY_EXPORT(ScanBounds);

std::optional<Bounds> FindBounds(const Vector& vector) {
  if (vector.bounds()) return vector.bounds();
  const bool reads_base = !vector.is_flat() && !vector.is_dictionary();
  return HWY_DYNAMIC_DISPATCH(ScanBounds)(reads_base ? vector.base() : vector.Flatten());
}

}  // namespace firesteel::core
#endif
