#include "formats/json/escapes.h"

#include <unicode/utf16.h>
#include <unicode/utf8.h>

#include <charconv>
#include <optional>

namespace firesteel::core {
namespace {

constexpr size_t kUnicodeEscapeSize = 6;

/// The code unit of a \uXXXX at the start of `text`.
std::optional<uint16_t> ReadCodeUnit(std::string_view text) {
  if (text.size() < kUnicodeEscapeSize || !text.starts_with("\\u")) return std::nullopt;
  const char* end = text.data() + kUnicodeEscapeSize;
  uint16_t unit = 0;
  return std::from_chars(text.data() + 2, end, unit, 16).ptr == end ? std::optional(unit) : std::nullopt;
}

}  // namespace

const char* ReadUnicodeEscape(const char* backslash, const char* end, char*& out) {
  const std::optional<uint16_t> unit = ReadCodeUnit({backslash, end});
  if (!unit) return nullptr;
  const char* next = backslash + kUnicodeEscapeSize;
  int32_t code = U16_IS_SURROGATE(*unit) ? '?' : *unit;
  if (const uint16_t trail = U16_IS_LEAD(*unit) ? ReadCodeUnit({next, end}).value_or(0) : 0; U16_IS_TRAIL(trail)) {
    code = U16_GET_SUPPLEMENTARY(*unit, trail);
    next += kUnicodeEscapeSize;
  }
  size_t size = 0;
  U8_APPEND_UNSAFE(out, size, code);
  out += size;
  return next;
}

}  // namespace firesteel::core
