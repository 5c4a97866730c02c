#pragma once

#include <cstdint>
#include <string_view>

namespace firesteel::core {

enum class TokenKind : uint8_t {
  kEnd,
  kWord,        ///< A keyword or an unquoted name. Spark reserves no word, so only the grammar can tell which.
  kQuotedName,  ///< Between backticks.
  kString,      ///< With its quotes, and the `r` of a raw string.
  kNumber,      ///< With its suffix.
  kSymbol,      ///< An operator, a punctuation mark, either end of a hint, or any other character.
  kUnclosedQuote,
  kUnclosedComment,
};

struct Token {
  TokenKind kind = TokenKind::kEnd;
  uint32_t begin = 0;
  std::string_view text;

  uint32_t end() const { return begin + static_cast<uint32_t>(text.size()); }
  bool IsName() const { return kind == TokenKind::kWord || kind == TokenKind::kQuotedName; }

  /// Whether it is this symbol, or this keyword in any case.
  bool Is(std::string_view spelling) const;
};

/// Cuts text into tokens, skipping space and comments. Any bytes give tokens: it is the parser that rejects them.
class Lexer {
 public:
  /// Starts at `offset`. `text` must outlive the tokens.
  Lexer(std::string_view text, uint32_t offset);

  /// Gives kEnd for ever once the text is used up.
  Token Next();

 private:
  char At(size_t offset) const { return offset < text_.size() ? text_[offset] : '\0'; }
  bool HasAt(size_t offset, std::string_view prefix) const { return text_.substr(offset).starts_with(prefix); }
  Token TakeUpTo(size_t end, TokenKind kind);

  /// False if it stopped at a comment that never ends.
  bool SkipSpaceAndComments();
  void SkipLineComment();
  bool SkipBracketedComment();

  size_t SpaceLength(size_t offset) const;
  bool IsWordByte(size_t offset) const;
  size_t EndOfDigits(size_t offset) const;
  size_t EndOfNumber() const;

  Token TakeWordOrNumber();
  Token TakeQuoted(TokenKind kind, bool has_escapes);
  Token TakeRawString();
  Token TakeSymbol();

  std::string_view text_;
  size_t position_;
  bool in_hint_ = false;
};

}  // namespace firesteel::core
