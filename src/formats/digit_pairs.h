#pragma once

#include <array>
#include <cstdint>
#include <cstring>

namespace firesteel::core {

inline constexpr auto kDigitPairs = [] {
  std::array<std::array<char, 2>, 100> pairs{};
  for (int value = 0; value < 100; ++value) {
    pairs[value] = {static_cast<char>('0' + (value / 10)), static_cast<char>('0' + (value % 10))};
  }
  return pairs;
}();

/// "00" to "99".
inline char* WriteTwoDigits(uint32_t value, char* out) {
  std::memcpy(out, kDigitPairs[value].data(), 2);
  return out + 2;
}

}  // namespace firesteel::core
