#pragma once

#include <unicode/utf8.h>

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace firesteel::core {

inline constexpr int32_t kReplacementCharacter = 0xFFFD;

/// Removes the first character of a text that is not empty. A malformed one is U+FFFD.
inline int32_t TakeCodePoint(std::string_view& text) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  const auto limit = static_cast<int32_t>(std::min<size_t>(text.size(), U8_MAX_LENGTH));
  int32_t size = 0;
  int32_t code = 0;
  U8_NEXT_OR_FFFD(bytes, size, limit, code);
  text.remove_prefix(static_cast<size_t>(size));
  return code;
}

}  // namespace firesteel::core
