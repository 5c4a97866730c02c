#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

// Each of M tasks reports R sizes, so they are kept short: the upper half of a float, rounded up.
namespace firesteel::core {

inline std::string PackSizes(std::span<const uint64_t> sizes) {
  std::string packed(sizes.size() * sizeof(uint16_t), '\0');
  for (size_t index = 0; index < sizes.size(); ++index) {
    const auto bits = std::bit_cast<uint32_t>(static_cast<float>(sizes[index]));
    const auto half = static_cast<uint16_t>((bits + UINT16_MAX) >> 16U);
    std::memcpy(packed.data() + (index * sizeof(half)), &half, sizeof(half));
  }
  return packed;
}

inline void AddPackedSizes(std::string_view packed, std::span<uint64_t> totals) {
  for (size_t index = 0; index < totals.size(); ++index) {
    uint16_t half = 0;
    std::memcpy(&half, packed.data() + (index * sizeof(half)), sizeof(half));
    totals[index] += static_cast<int64_t>(std::bit_cast<float>(uint32_t{half} << 16U));
  }
}

}  // namespace firesteel::core
