#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "base/int128.h"

namespace firesteel::core::orc_files {

/// Room for any number of up to 128 bits.
inline constexpr size_t kVarintRoom = 19;

/// Moves the sign to the lowest bit.
constexpr uint64_t Zigzag(int64_t value) {
  return (static_cast<uint64_t>(value) << 1U) ^ static_cast<uint64_t>(value >> 63U);
}
constexpr UInt128 Zigzag(Int128 value) {
  return (static_cast<UInt128>(value) << 1U) ^ static_cast<UInt128>(value >> 127U);
}

/// Seven bits a byte, the lowest first. Gives the end. Up to 56 bits, no branch depends on the length.
template <typename Unsigned>
char* PutVarint(Unsigned number, char* out) {
  constexpr uint64_t kGoesOn = 0x0080808080808080;
  for (; (number >> 56U) != 0; number >>= 7U) *out++ = static_cast<char>(number | 0x80U);
  auto word = static_cast<uint64_t>(number);
  word = (word & 0x000000000FFFFFFFU) | ((word & 0x00FFFFFFF0000000U) << 4U);
  word = (word & 0x00003FFF00003FFFU) | ((word & 0x0FFFC0000FFFC000U) << 2U);
  word = (word & 0x007F007F007F007FU) | ((word & 0x3F803F803F803F80U) << 1U);
  const auto last = static_cast<size_t>(std::bit_width(word | 1U)) / 8;
  word |= kGoesOn >> (56 - (8 * last));
  std::memcpy(out, &word, sizeof(word));
  return out + last + 1;
}

}  // namespace firesteel::core::orc_files
