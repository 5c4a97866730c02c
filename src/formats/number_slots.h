#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

// SIMD writers for the usual numbers: at most 15 digits, of which at most 7 follow the point. They spell them as the
// Write functions do, and leave the others' texts empty. The values must be padded.
namespace firesteel::core {

struct NumberSlots {
  static constexpr size_t kMostRows = 256;
  static constexpr size_t kSlotBytes = 24;  ///< A sign and 15 digits, the point, and 7 digits.

  /// 32 bytes can be read at its start.
  std::string_view operator[](size_t row) const {
    return {reinterpret_cast<const char*>(words.data()) + (row * kSlotBytes) + begins[row], sizes[row]};
  }

  std::array<uint64_t, (kMostRows + 2) * kSlotBytes / sizeof(uint64_t)> words;
  std::array<uint8_t, kMostRows> begins;
  std::array<uint8_t, kMostRows> sizes;
};

/// Integers, or the unscaled values of decimals with a scale from 0 to kMostSlotScale.
inline constexpr int kMostSlotScale = 6;
void WriteNumberSlots(std::span<const int32_t> values, int scale, NumberSlots& slots);
void WriteNumberSlots(std::span<const int64_t> values, int scale, NumberSlots& slots);

void WriteNumberSlots(std::span<const double> values, NumberSlots& slots);

}  // namespace firesteel::core
