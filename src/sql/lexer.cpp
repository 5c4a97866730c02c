#include "sql/lexer.h"

#include <array>
#include <limits>

#include "base/error.h"
#include "base/text.h"
#include "formats/numbers.h"

namespace firesteel::core {
namespace {

/// A symbol comes before any that it starts with.
constexpr auto kLongSymbols = std::to_array<std::string_view>(
    {"/*+", "<=>", ">>>", "<=", ">=", "<>", "!=", "==", "!<", "!>", "<<", ">>", "||", "|>", "::", "->", "=>"});

/// The spaces beyond ASCII that Spark skips. They arrive with SQL that is pasted from documents.
constexpr auto kWideSpaces = std::to_array<std::string_view>(
    {"\u00A0", "\u1680", "\u2000", "\u2001", "\u2002", "\u2003", "\u2004", "\u2005", "\u2006", "\u2007", "\u2008",
     "\u2009", "\u200A", "\u2028", "\u202F", "\u205F", "\u3000"});

bool IsLetter(char byte) { return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z'); }
bool IsAscii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }
bool IsOneOf(char byte, std::string_view choices) { return choices.contains(byte); }

}  // namespace

bool Token::Is(std::string_view spelling) const {
  if (text.size() != spelling.size()) return false;
  return kind == TokenKind::kWord ? EqualsIgnoreCase(text, spelling) : text == spelling;
}

Lexer::Lexer(std::string_view text, uint32_t offset) : text_(text), position_(offset) {
  if (text.size() > std::numeric_limits<uint32_t>::max()) {
    Fail(kNestedTooDeeply, "The SQL text is longer than 4 GiB. Split it into smaller scripts.");
  }
}

Token Lexer::Next() {
  if (!SkipSpaceAndComments()) return TakeUpTo(text_.size(), TokenKind::kUnclosedComment);
  if (position_ == text_.size()) return TakeUpTo(position_, TokenKind::kEnd);

  const char first = At(position_);
  const char second = At(position_ + 1);
  if (first == '`') return TakeQuoted(TokenKind::kQuotedName, /*has_escapes=*/false);
  if (IsOneOf(first, "'\"")) return TakeQuoted(TokenKind::kString, /*has_escapes=*/true);
  if (IsOneOf(first, "rR") && IsOneOf(second, "'\"")) return TakeRawString();
  if (IsWordByte(position_) || (first == '.' && IsDigit(second))) return TakeWordOrNumber();
  return TakeSymbol();
}

Token Lexer::TakeUpTo(size_t end, TokenKind kind) {
  const Token token{
      .kind = kind, .begin = static_cast<uint32_t>(position_), .text = text_.substr(position_, end - position_)};
  position_ = end;
  return token;
}

bool Lexer::SkipSpaceAndComments() {
  while (true) {
    if (const size_t length = SpaceLength(position_); length > 0) {
      position_ += length;
    } else if (HasAt(position_, "--")) {
      SkipLineComment();
    } else if (!HasAt(position_, "/*") || HasAt(position_, "/*+")) {
      return true;
    } else if (!SkipBracketedComment()) {
      return false;
    }
  }
}

void Lexer::SkipLineComment() {
  while (position_ < text_.size() && !IsOneOf(At(position_), "\r\n")) {
    position_ += HasAt(position_, "\\\n") ? 2 : 1;  // A backslash continues the comment on the next line.
  }
}

bool Lexer::SkipBracketedComment() {
  size_t depth = 1;
  size_t offset = position_ + 2;
  while (depth > 0) {
    if (offset == text_.size()) return false;
    if (HasAt(offset, "*/")) {
      --depth;
      offset += 2;
    } else if (HasAt(offset, "/*") && !HasAt(offset, "/*+")) {
      ++depth;
      offset += 2;
    } else {
      ++offset;
    }
  }
  position_ = offset;
  return true;
}

size_t Lexer::SpaceLength(size_t offset) const {
  if (IsAscii(At(offset))) return IsOneOf(At(offset), " \t\n\v\f\r") ? 1 : 0;
  for (const std::string_view space : kWideSpaces) {
    if (HasAt(offset, space)) return space.size();
  }
  return 0;
}

bool Lexer::IsWordByte(size_t offset) const {
  const char byte = At(offset);
  return IsLetter(byte) || IsDigit(byte) || byte == '_' || (!IsAscii(byte) && SpaceLength(offset) == 0);
}

size_t Lexer::EndOfDigits(size_t offset) const {
  while (IsDigit(At(offset))) ++offset;
  return offset;
}

size_t Lexer::EndOfNumber() const {
  size_t end = EndOfDigits(position_);
  if (IsOneOf(At(end), "lLsSyY")) return end + 1;
  if (At(end) == '.') end = EndOfDigits(end + 1);
  if (IsOneOf(At(end), "eE")) {
    const size_t exponent = end + (IsOneOf(At(end + 1), "+-") ? 2 : 1);
    if (IsDigit(At(exponent))) end = EndOfDigits(exponent);
  }
  if (IsOneOf(At(end), "bB") && IsOneOf(At(end + 1), "dD")) return end + 2;
  return IsOneOf(At(end), "dDfF") ? end + 1 : end;
}

Token Lexer::TakeWordOrNumber() {
  const char first = At(position_);
  if (IsDigit(first) || first == '.') {
    // A name may start with digits, as in t.2nd, so a number must not run into a letter.
    if (const size_t end = EndOfNumber(); !IsWordByte(end)) return TakeUpTo(end, TokenKind::kNumber);
    if (first == '.') return TakeSymbol();
  }
  size_t end = position_;
  while (IsWordByte(end)) ++end;
  return TakeUpTo(end, end == EndOfDigits(position_) ? TokenKind::kNumber : TokenKind::kWord);
}

Token Lexer::TakeQuoted(TokenKind kind, bool has_escapes) {
  const char quote = At(position_);
  for (size_t offset = position_ + 1; offset < text_.size(); ++offset) {
    const bool is_doubled_quote = At(offset) == quote && At(offset + 1) == quote;
    if (is_doubled_quote || (has_escapes && At(offset) == '\\')) {
      ++offset;
    } else if (At(offset) == quote) {
      return TakeUpTo(offset + 1, kind);
    }
  }
  return TakeUpTo(text_.size(), TokenKind::kUnclosedQuote);
}

Token Lexer::TakeRawString() {
  const size_t closing = text_.find(At(position_ + 1), position_ + 2);
  if (closing == std::string_view::npos) return TakeUpTo(text_.size(), TokenKind::kUnclosedQuote);
  return TakeUpTo(closing + 1, TokenKind::kString);
}

Token Lexer::TakeSymbol() {
  if (in_hint_ && HasAt(position_, "*/")) {
    in_hint_ = false;
    return TakeUpTo(position_ + 2, TokenKind::kSymbol);
  }
  for (const std::string_view symbol : kLongSymbols) {
    if (!HasAt(position_, symbol)) continue;
    in_hint_ = in_hint_ || symbol == "/*+";
    return TakeUpTo(position_ + symbol.size(), TokenKind::kSymbol);
  }
  return TakeUpTo(position_ + 1, TokenKind::kSymbol);
}

}  // namespace firesteel::core
