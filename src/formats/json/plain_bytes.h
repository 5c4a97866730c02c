#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace firesteel::core {

/// The first byte that is `quote`, a backslash, a control character or not ASCII; else `end`. Most strings are too
/// short to pay for a call into SIMD code, so this looks at a word at a time.
inline const char* SkipPlainJsonBytes(const char* next, const char* end, char quote) {
  constexpr uint64_t kOnes = 0x0101'0101'0101'0101;
  for (; end - next >= 8; next += 8) {
    uint64_t word = 0;
    std::memcpy(&word, next, sizeof(word));
    // A subtraction sets the high bit of the first byte that is too small. Later bytes may be wrong, but do not count.
    const uint64_t quotes = (word ^ (kOnes * static_cast<uint8_t>(quote))) - kOnes;
    const uint64_t backslashes = (word ^ (kOnes * '\\')) - kOnes;
    const uint64_t stops = (quotes | backslashes | (word - (kOnes * ' ')) | word) & (kOnes * 0x80);
    if (stops != 0) return next + (std::countr_zero(stops) / 8);
  }
  while (next != end && static_cast<int8_t>(*next) >= ' ' && *next != quote && *next != '\\') ++next;
  return next;
}

/// Keys are mostly too short to pay for a call to memcmp.
inline bool IsSameJsonKey(std::string_view left, std::string_view right) {
  const size_t size = left.size();
  if (size != right.size()) return false;
  const auto have_same_ends = [&]<size_t kBytes> {
    return std::memcmp(left.data(), right.data(), kBytes) == 0 &&
           std::memcmp(left.data() + size - kBytes, right.data() + size - kBytes, kBytes) == 0;
  };
  if (size < 2 || size > 16) return left == right;
  if (size < 4) return have_same_ends.operator()<2>();
  return size < 8 ? have_same_ends.operator()<4>() : have_same_ends.operator()<8>();
}

}  // namespace firesteel::core
