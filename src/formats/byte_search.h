#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "column/slots.h"

namespace firesteel::core {

/// StringRef::view, for loops over strings of which it is hard to predict which are inline.
inline std::string_view ViewWithoutBranch(const StringRef& string) {
  const auto own = reinterpret_cast<uintptr_t>(&string) + sizeof(uint32_t);
  const uintptr_t other = std::bit_cast<std::array<uintptr_t, 2>>(string)[1];
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return {reinterpret_cast<const char*>(__builtin_unpredictable(string.is_inline()) ? own : other), string.size()};
}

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
