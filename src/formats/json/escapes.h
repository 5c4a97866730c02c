#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace firesteel::core {

inline constexpr std::string_view kJsonEscapeLetters = "\"\\nrtbf/";
inline constexpr std::string_view kJsonEscapedBytes = "\"\\\n\r\t\b\f/";

/// For a \uXXXX, or a surrogate pair of them. Half of a pair becomes a question mark, as in Java.
const char* ReadUnicodeEscape(const char* backslash, const char* end, char*& out);

/// Writes the character that an escape of standard JSON stands for, and returns the place after the escape, or nullptr.
inline const char* ReadStandardEscape(const char* backslash, const char* end, char*& out) {
  static constexpr auto kMeanings = [] {
    std::array<char, 256> meanings{};
    for (size_t index = 0; index < kJsonEscapeLetters.size(); ++index) {
      meanings[static_cast<uint8_t>(kJsonEscapeLetters[index])] = kJsonEscapedBytes[index];
    }
    return meanings;
  }();
  if (backslash + 1 == end) return nullptr;
  const char meaning = kMeanings[static_cast<uint8_t>(backslash[1])];
  if (meaning == 0) {
    char* after = out;  // So that `out` can stay in a register.
    const char* const next = ReadUnicodeEscape(backslash, end, after);
    out = after;
    return next;
  }
  *out++ = meaning;
  return backslash + 2;
}

}  // namespace firesteel::core
