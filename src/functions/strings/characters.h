#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/text.h"

// Steps through UTF-8. Malformed bytes are never an error: a stray byte belongs to the character before it.
namespace firesteel::core {

inline bool IsAscii(std::string_view text) {
  uint8_t bits = 0;
  for (const char byte : text) bits |= static_cast<uint8_t>(byte);
  return bits < 0x80U;
}

/// The offset `count` characters after `offset`, or the end.
inline size_t SkipCharacters(std::string_view text, size_t offset, size_t count) {
  for (; count > 0 && offset < text.size(); --count) {
    ++offset;
    while (offset < text.size() && IsContinuationByte(text[offset])) ++offset;
  }
  return offset;
}

/// Empty for an empty text.
inline std::string_view FirstCharacter(std::string_view text) { return text.substr(0, SkipCharacters(text, 0, 1)); }

inline std::string_view LastCharacter(std::string_view text) {
  size_t start = text.empty() ? 0 : text.size() - 1;
  while (start > 0 && IsContinuationByte(text[start])) --start;
  return text.substr(start);
}

/// Removes and returns the first character.
inline std::string_view TakeCharacter(std::string_view& text) {
  const std::string_view character = FirstCharacter(text);
  text.remove_prefix(character.size());
  return character;
}

/// As text.find(part, from), but in linear time.
size_t FindBytes(std::string_view text, std::string_view part, size_t from = 0);

}  // namespace firesteel::core
