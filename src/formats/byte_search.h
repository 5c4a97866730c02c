#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "column/slots.h"

namespace firesteel::core {

/// The bytes that a writer cannot just copy. To name fewer, repeat one.
struct SpecialBytes {
  std::array<char, 5> first_kind;
  std::array<char, 2> second_kind;
  bool has_unprintable = false;  ///< Control characters, and all that is not ASCII, are of the first kind too.
};

inline constexpr uint8_t kHasFirstKind = 1;
inline constexpr uint8_t kHasSecondKind = 2;

/// For each of the strings, which belong to a vector, sets the kinds of special bytes that it has.
void FindSpecialBytes(std::span<const StringRef> strings, const SpecialBytes& special, uint8_t* kinds);

}  // namespace firesteel::core
