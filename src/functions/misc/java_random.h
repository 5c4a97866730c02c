#pragma once

#include <cstdint>

namespace firesteel::core {

/// Gives the same numbers as java.util.Random.
class JavaRandom {
 public:
  explicit JavaRandom(uint64_t seed) : state_(seed ^ kMultiplier) {}

  uint64_t NextLong() {
    const uint64_t high = NextBits(32);
    return (high << 32U) + static_cast<uint64_t>(int64_t{static_cast<int32_t>(NextBits(32))});
  }

  /// nextInt(Integer.MAX_VALUE).
  uint64_t NextBelowIntMax() {
    uint64_t bits = NextBits(31);
    while (bits == INT32_MAX) bits = NextBits(31);
    return bits;
  }

  double NextUniform() {
    const uint64_t high = NextBits(26);
    return static_cast<double>((high << 27U) + NextBits(27)) * 0x1p-53;
  }

 private:
  static constexpr uint64_t kMultiplier = 0x5DEECE66D;

  uint64_t NextBits(unsigned count) {
    state_ = (state_ * kMultiplier) + 11;
    return (state_ << 16U) >> (64 - count);
  }

  uint64_t state_;
};

}  // namespace firesteel::core
