#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace firesteel::core {

/// An unsigned integer of the same width that is equal and ordered exactly as the number is (see compare.h).
template <typename T>
auto OrderedBits(T number) {
  if constexpr (std::is_floating_point_v<T>) {
    using Bits = std::conditional_t<sizeof(T) == sizeof(uint32_t), uint32_t, uint64_t>;
    constexpr Bits kSign = Bits{1} << ((8 * sizeof(T)) - 1);
    if (__builtin_isnan(number)) return std::numeric_limits<Bits>::max();
    const auto bits = std::bit_cast<Bits>(number + T{0});  // Adding zero turns -0.0 into 0.0.
    return (bits & kSign) != 0 ? ~bits : bits | kSign;
  } else {
    using Bits = std::make_unsigned_t<T>;
    return static_cast<Bits>(static_cast<Bits>(number) ^ (Bits{1} << ((8 * sizeof(T)) - 1)));
  }
}

}  // namespace firesteel::core
