#pragma once

#include <charconv>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

namespace firesteel::core {

/// Writes two digits, in upper case.
inline void WriteHexByte(char byte, char* out) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  out[0] = kDigits[static_cast<uint8_t>(byte) >> 4U];
  out[1] = kDigits[static_cast<uint8_t>(byte) & 0xFU];
}

inline void WriteLowerHexByte(char byte, char* out) {
  WriteHexByte(byte, out);
  for (char& digit : std::span(out, 2)) digit = static_cast<char>(digit | 0x20);  // 0 to 9 have this bit already.
}

/// Reads one or two digits, in any case.
inline std::optional<char> ParseHexByte(std::string_view digits) {
  uint8_t byte = 0;
  const char* end = digits.data() + digits.size();
  if (std::from_chars(std::to_address(digits.begin()), end, byte, 16).ptr != end) return std::nullopt;
  return static_cast<char>(byte);
}

}  // namespace firesteel::core
