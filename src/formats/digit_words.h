#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

// Writes eight digits at a time, with no branch on how many there are. Each function may overwrite eight bytes at
// `out`.
namespace firesteel::core {

inline constexpr uint32_t kDigitWordLimit = 100'000'000;

/// The digits of a value below the limit, as the numbers 0 to 9, the first in the lowest byte.
inline uint64_t ToDigitWord(uint64_t value) {
  // Each step halves every group at once. A multiplication and a shift divide exactly, at these sizes.
  const uint64_t fours = (value / 10'000) | ((value % 10'000) << 32U);
  const uint64_t hundreds = ((fours * 10'486) >> 20U) & 0x0000'007F'0000'007F;
  const uint64_t pairs = hundreds | ((fours - (100 * hundreds)) << 16U);
  const uint64_t tens = ((pairs * 103) >> 10U) & 0x000F'000F'000F'000F;
  return tens | ((pairs - (10 * tens)) << 8U);
}

inline char* WriteFirstDigits(uint64_t word, int count, char* out) {
  word |= 0x3030'3030'3030'3030;
  std::memcpy(out, &word, sizeof(word));
  return out + count;
}

/// `count` is at least 1.
inline char* WriteLastDigits(uint64_t word, int count, char* out) {
  return WriteFirstDigits(word >> (8 * (8 - count)), count, out);
}

/// These two leave at least one digit.
inline char* WriteWithoutLeadingZeros(uint64_t word, char* out) {
  return WriteLastDigits(word, 8 - (std::countr_zero(word | (uint64_t{1} << 56U)) / 8), out);
}
inline char* WriteWithoutTrailingZeros(uint64_t word, char* out) {
  return WriteFirstDigits(word, 8 - (std::countl_zero(word | 1U) / 8), out);
}

inline char* WriteUnsigned(uint64_t value, char* out) {
  if (value < kDigitWordLimit) return WriteWithoutLeadingZeros(ToDigitWord(value), out);
  const uint64_t high = value / kDigitWordLimit;
  if (high < kDigitWordLimit) {
    out = WriteWithoutLeadingZeros(ToDigitWord(high), out);
  } else {
    out = WriteWithoutLeadingZeros(ToDigitWord(high / kDigitWordLimit), out);
    out = WriteFirstDigits(ToDigitWord(high % kDigitWordLimit), 8, out);
  }
  return WriteFirstDigits(ToDigitWord(value % kDigitWordLimit), 8, out);
}

inline char* WriteSign(bool is_negative, char* out) {
  *out = '-';
  return out + static_cast<int>(is_negative);
}

inline uint64_t MagnitudeOf(int64_t value) {
  return value < 0 ? 0 - static_cast<uint64_t>(value) : static_cast<uint64_t>(value);
}

}  // namespace firesteel::core
