#include "formats/json/writing.h"

#include <unicode/utf16.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cmath>

#include "formats/base64.h"
#include "formats/json/escapes.h"
#include "formats/json/plain_bytes.h"
#include "formats/numbers.h"
#include "formats/utf8.h"

namespace firesteel::core {
namespace {

void WriteCodeUnit(uint32_t unit, TextOutput& out) {
  constexpr std::string_view kHexDigits = "0123456789ABCDEF";
  out.Append("\\u");
  for (const uint32_t shift : {12, 8, 4, 0}) out.Append(kHexDigits[(unit >> shift) % 16]);
}

/// Writes the character at `next`, which is not a plain one, and returns its end.
const char* WriteUnusualCharacter(const char* next, JsonEscaping escaping, TextOutput& out) {
  size_t size = 0;
  int32_t code = 0;
  U8_NEXT_UNSAFE(next, size, code);
  if (const size_t found = size == 1 ? kJsonEscapedBytes.find(*next) : std::string_view::npos;
      found != std::string_view::npos) {
    out.Append('\\');
    out.Append(kJsonEscapeLetters[found]);
  } else if (!U_IS_BMP(code) && escaping != JsonEscaping::kMinimal) {
    WriteCodeUnit(U16_LEAD(code), out);
    WriteCodeUnit(U16_TRAIL(code), out);
  } else if (size == 1 || escaping == JsonEscaping::kAllButAscii) {
    WriteCodeUnit(code, out);
  } else {
    out.Append({next, size});
  }
  return next + size;
}

/// `text` is valid UTF-8.
void WriteEscaped(std::string_view text, JsonEscaping escaping, TextOutput& out) {
  const char* const end = text.data() + text.size();
  for (const char* next = text.data(); next != end;) {
    const char* unusual = SkipPlainJsonBytes(next, end, '"');
    out.Append({next, unusual});
    next = unusual == end ? end : WriteUnusualCharacter(unusual, escaping, out);
  }
}

template <typename T>
void WriteFloating(T value, char* (*write)(T, char*), TextOutput& out) {
  if (std::isfinite(value)) return out.Commit(write(value, out.Reserve(kMaxWrittenSize)));
  WriteJsonString(Written(write, value), JsonEscaping::kMinimal, out);
}

/// Without leading zeros, or a sign on zero.
void WriteJsonInteger(std::string_view text, TextOutput& out) {
  const size_t first_digit = text.find_first_not_of("-0");
  if (first_digit == std::string_view::npos) return out.Append('0');
  if (text.front() == '-') out.Append('-');
  out.Append(text.substr(first_digit));
}

}  // namespace

void WriteJsonString(std::string_view text, JsonEscaping escaping, TextOutput& out) {
  const char* const end = text.data() + text.size();
  const char* const unusual = SkipPlainJsonBytes(text.data(), end, '"');
  char* next = out.Reserve(text.size() + 1);
  *next++ = '"';
  out.Commit(std::copy(text.data(), unusual, next));
  if (const std::string_view rest(unusual, end); !rest.empty()) {
    if (IsValidUtf8(rest)) {
      WriteEscaped(rest, escaping, out);
    } else {
      WriteEscaped(RepairUtf8(rest), escaping, out);
    }
  }
  out.Append('"');
}

void WriteJsonBytes(std::string_view bytes, TextOutput& out) {
  out.Append('"');
  out.Commit(WriteBase64(bytes, out.Reserve(Base64Size(bytes.size()))));
  out.Append('"');
}

void WriteJsonDouble(double value, TextOutput& out) { WriteFloating(value, WriteDouble, out); }
void WriteJsonFloat(float value, TextOutput& out) { WriteFloating(value, WriteFloat, out); }

void WriteJsonNode(const JsonNode& node, JsonEscaping escaping, TextOutput& out) {
  switch (node.kind) {
    case JsonKind::kString:
      return WriteJsonString(node.text(), escaping, out);
    case JsonKind::kInteger:
      return WriteJsonInteger(node.text(), out);
    case JsonKind::kFraction:
      return WriteJsonDouble(JsonDouble(node), out);
    case JsonKind::kArray:
      out.Append('[');
      node.ForEachElement([&](const JsonNode& element) {
        if (&element != &node + 1) out.Append(',');
        WriteJsonNode(element, escaping, out);
      });
      return out.Append(']');
    case JsonKind::kObject:
      out.Append('{');
      node.ForEachMember([&](std::string_view key, const JsonNode& value) {
        if (&value != &node + 2) out.Append(',');
        WriteJsonString(key, escaping, out);
        out.Append(':');
        WriteJsonNode(value, escaping, out);
      });
      return out.Append('}');
    default:
      return out.Append(node.text());
  }
}

std::string_view JsonAsText(const JsonNode& node, TextOutput& scratch) {
  if (node.Is(JsonKind::kString)) return node.text();
  scratch.Truncate(0);
  WriteJsonNode(node, JsonEscaping::kSurrogatePairs, scratch);
  return scratch.view();
}

}  // namespace firesteel::core
