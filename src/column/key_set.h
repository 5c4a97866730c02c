#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "column/vector.h"

namespace firesteel::core {

/// Values that are stored as integers, as a bitmap or, if they are too sparse for one, a Bloom filter. Plain data, so
/// that a plan can hold it.
struct KeySet {
  /// Nothing if all are NULL.
  static std::optional<KeySet> Of(std::span<const Vector> keys);

  /// Writes 1 for each row of a flat vector that may be a key, else 0. `passes` must be padded as a Buffer is.
  void Test(const Vector& values, uint8_t* passes) const;

  /// Whether a value within `bounds` may be a key.
  bool Overlaps(const Bounds& bounds) const;

  int64_t min = 0;
  int64_t max = 0;
  bool is_exact = false;
  /// 64-bit words. If exact, a bit for each value from `min` to `max` and a last one that is clear; else a Bloom
  /// filter.
  std::string bits;
};

}  // namespace firesteel::core
