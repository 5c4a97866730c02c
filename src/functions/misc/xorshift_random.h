#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>

#include "functions/math/strict_math.h"
#include "functions/misc/murmur3.h"

namespace firesteel::core {

/// Gives the same numbers as Spark's XORShiftRandom.
class XorShiftRandom {
 public:
  explicit XorShiftRandom(uint64_t seed) {
    constexpr uint32_t kScalaArraySeed = 0x3C074A61;
    const uint64_t big_endian = std::byteswap(seed);
    const uint32_t low = SparkMurmur3(BytesOf(big_endian), kScalaArraySeed);
    state_ = (uint64_t{SparkMurmur3(BytesOf(big_endian), low)} << 32U) | low;
  }

  double NextUniform() {
    const uint64_t high = NextBits(26);
    return static_cast<double>((high << 27U) + NextBits(27)) * 0x1p-53;
  }

  int32_t NextInt() { return static_cast<int32_t>(NextBits(32)); }

  /// From 0 up to `bound`, which is below 2^31.
  uint64_t NextBelow(uint32_t bound) {
    constexpr uint64_t kRange = uint64_t{1} << 31U;
    if (std::has_single_bit(bound)) return bound * NextBits(31) / kRange;
    while (true) {
      const uint64_t bits = NextBits(31);
      if (bits - (bits % bound) + bound <= kRange) return bits % bound;
    }
  }

  /// The polar method, which makes two values at a time.
  double NextGaussian() {
    if (const std::optional<double> spare = std::exchange(spare_gaussian_, std::nullopt)) return *spare;
    while (true) {
      const double x = (2 * NextUniform()) - 1;
      const double y = (2 * NextUniform()) - 1;
      const double square = (x * x) + (y * y);
      if (square >= 1 || square == 0) continue;
      const double factor = std::sqrt(-2 * StrictLog(square) / square);
      spare_gaussian_ = y * factor;
      return x * factor;
    }
  }

 private:
  uint64_t NextBits(unsigned count) {
    state_ ^= state_ << 21U;
    state_ ^= state_ >> 35U;
    state_ ^= state_ << 4U;
    return state_ & ((uint64_t{1} << count) - 1);
  }

  uint64_t state_;
  std::optional<double> spare_gaussian_;
};

}  // namespace firesteel::core
