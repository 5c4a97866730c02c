#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace firesteel::core {

using Int128 = __int128;
using UInt128 = unsigned __int128;

/// 10^0 to 10^38.
inline constexpr std::array<Int128, 39> kPowersOfTen = [] {
  std::array<Int128, 39> powers{1};
  for (size_t exponent = 1; exponent < powers.size(); ++exponent) powers[exponent] = powers[exponent - 1] * 10;
  return powers;
}();

constexpr bool FitsInt64(Int128 value) { return value == static_cast<int64_t>(value); }

}  // namespace firesteel::core
