#pragma once

#include <cstdint>
#include <string_view>

#include "base/int128.h"

// Hashes for our own tables. They are not Spark's hash() and are never stored.
namespace firesteel::core {

/// Spreads every bit of `value` over both ends of the result.
constexpr uint64_t HashInteger(uint64_t value) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  constexpr uint64_t kSecondRound = 0xD6E8FEB86659FD93;
  const UInt128 product = static_cast<UInt128>(value) * kGoldenRatio;
  return (static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64U)) * kSecondRound;
}

constexpr uint64_t CombineHashes(uint64_t seed, uint64_t next) { return HashInteger((seed * 31) + next + 1); }

uint64_t HashBytes(std::string_view bytes);

}  // namespace firesteel::core
