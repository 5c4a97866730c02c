#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <charconv>

#include "formats/type_strings.h"
#include "sql/grammar.h"
#include "sql/parameters.h"

namespace firesteel::core {
namespace {

const Setting<bool> kKeepBackslashes{"spark.sql.parser.escapedStringLiterals", "false"};
/// Whether 'a''b' is two strings side by side, rather than one with a quote in it.
const Setting<bool> kQuotesEndStrings{"spark.sql.legacy.consecutiveStringLiterals.enabled", "false"};

/// The number that the first `count` characters spell, if they are all digits.
std::optional<uint32_t> ReadDigits(std::string_view text, size_t count, int base) {
  if (text.size() < count) return std::nullopt;
  uint32_t number = 0;
  const char* end = std::from_chars(text.data(), text.data() + count, number, base).ptr;
  return end == text.data() + count ? std::optional(number) : std::nullopt;
}

/// Reads a run of \uXXXX and \UXXXXXXXX at once, because two of the first kind may be the halves of one character.
bool TakeUnicodeEscapes(std::string_view& rest, std::string& value) {
  icu::UnicodeString units;
  while (rest.starts_with("\\u") || rest.starts_with("\\U")) {
    const size_t digits = rest[1] == 'u' ? 4 : 8;
    const std::optional<uint32_t> code = ReadDigits(rest.substr(2), digits, 16);
    if (!code || *code > UCHAR_MAX_VALUE) break;
    units.append(static_cast<UChar32>(*code));
    rest.remove_prefix(2 + digits);
  }
  units.toUTF8String(value);
  return units.length() > 0;
}

/// `rest` starts with a backslash and at least one more byte.
void TakeEscape(std::string_view& rest, std::string& value) {
  if (TakeUnicodeEscapes(rest, value)) return;
  if (const std::optional<uint32_t> octal = ReadDigits(rest.substr(1), 3, 8); octal && *octal < 0x80) {
    value += static_cast<char>(*octal);
    rest.remove_prefix(4);
    return;
  }
  constexpr std::string_view kLetters = "0bnrtZ";
  constexpr std::string_view kControls{"\0\b\n\r\t\x1A", kLetters.size()};
  const char letter = rest[1];
  if (letter == '%' || letter == '_') value += '\\';  // These stay escaped for LIKE.
  value += kLetters.contains(letter) ? kControls[kLetters.find(letter)] : letter;
  rest.remove_prefix(2);
}

std::string Unescape(std::string_view quoted, bool doubles_quotes) {
  const char quote = quoted.front();
  std::string_view rest = quoted.substr(1, quoted.size() - 2);
  std::string value;
  while (!rest.empty()) {
    if (rest.front() == '\\') {
      TakeEscape(rest, value);
    } else {
      if (rest.front() != quote || doubles_quotes) value += rest.front();
      rest.remove_prefix(rest.front() == quote ? 2 : 1);
    }
  }
  return value;
}

/// A colon is also the start of a path into a VARIANT, so it counts only if its name has a value.
bool AtGivenParameter(const Cursor& sql) {
  if (sql.parameters() == nullptr || !AtParameter(sql)) return false;
  return sql.Peek().Is("?") || sql.parameters()->named.contains(sql.Peek(1).text);
}

std::string ParseTextParameter(Cursor& sql) {
  const uint32_t begin = sql.offset();
  const ExprPtr value = ParseParameter(sql);
  const auto* literal = value->As<Literal>();
  if (literal == nullptr || !literal->value.type().Is(TypeId::kString) || literal->value.is_null()) {
    FailAt(sql.Since(begin), kParseSyntaxError, "This parameter must be a string.");
  }
  return literal->value.AsString();
}

}  // namespace

std::string ParseOneString(Cursor& sql) {
  const Cursor::Nesting nesting(sql);
  if (AtParameter(sql)) return ParseTextParameter(sql);
  if (sql.Peek().kind != TokenKind::kString) sql.FailExpecting("a string in quotes");
  const std::string_view text = sql.Take().text;
  const bool is_raw = text.front() != text.back();
  if (!is_raw && !sql.settings().Get(kKeepBackslashes)) return Unescape(text, !sql.settings().Get(kQuotesEndStrings));
  const size_t first = is_raw ? 2 : 1;
  return std::string(text.substr(first, text.size() - first - 1));
}

std::string ParseString(Cursor& sql) {
  std::string value = ParseOneString(sql);
  while (sql.Peek().kind == TokenKind::kString || AtGivenParameter(sql)) value += ParseOneString(sql);
  return value;
}

std::optional<std::string> DecodeHex(std::string_view digits) {
  std::string bytes;
  while (!digits.empty()) {
    const size_t count = digits.size() % 2 == 0 ? 2 : 1;
    const std::optional<uint32_t> byte = ReadDigits(digits, count, 16);
    if (!byte) return std::nullopt;
    bytes += static_cast<char>(*byte);
    digits.remove_prefix(count);
  }
  return bytes;
}

}  // namespace firesteel::core
