#include "sql/cursor.h"

#include <algorithm>
#include <string>
#include <utility>

#include "base/text.h"
#include "formats/type_strings.h"
#include "sql/parser.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kUnclosedComment{"UNCLOSED_BRACKETED_COMMENT", "42601", ErrorKind::kParse};

const Setting<bool> kDoubleQuotesMakeNames{"spark.sql.ansi.doubleQuotedIdentifiers", "false"};

/// Whether the two differ by no more than their order and one letter each, as a slip of the fingers does.
bool IsSlipFor(std::string_view word, std::string_view keyword) {
  constexpr size_t kShortest = 3;
  if (word.size() < kShortest || word.size() > keyword.size() + 1 || word == keyword) return false;
  std::string unmatched(keyword);
  size_t extra = 0;
  for (const char letter : word) {
    if (const size_t found = unmatched.find(letter); found == std::string::npos) {
      ++extra;
    } else {
      unmatched.erase(found, 1);
    }
  }
  return extra <= 1 && unmatched.size() <= 1;
}

std::string Describe(const Token& token) {
  if (token.kind == TokenKind::kEnd) return "end of input";
  constexpr size_t kLongest = 60;
  size_t size = std::min(token.text.size(), kLongest);
  while (size < token.text.size() && size > 0 && IsContinuationByte(token.text[size])) --size;
  return Format("'{}{}'", token.text.substr(0, size), size < token.text.size() ? "..." : "");
}

}  // namespace

bool IsAnyOf(const Token& token, Spellings spellings) {
  return std::ranges::any_of(spellings, [&](std::string_view spelling) { return token.Is(spelling); });
}

Cursor::Cursor(Origin source, const Settings& settings) : source_(std::move(source)), settings_(settings) {
  Lexer lexer(text(), source_.begin);
  const bool quotes_names = settings.Get(kDoubleQuotesMakeNames) && settings.Get(kAnsiEnabled);
  do {
    Token token = lexer.Next();
    if (quotes_names && token.kind == TokenKind::kString && token.text.front() == '"')
      token.kind = TokenKind::kQuotedName;
    entries_.push_back({.token = token});
  } while (entries_.back().token.kind != TokenKind::kEnd);
  MatchParentheses();
}

void Cursor::MatchParentheses() {
  std::vector<uint32_t> closings;
  // Backwards, so that what a parenthesis holds is known before the parenthesis is reached.
  for (size_t index = entries_.size(); index-- > 0;) {
    Entry& entry = entries_[index];
    if (entry.token.Is(")")) closings.push_back(static_cast<uint32_t>(index));
    if (!entry.token.Is("(")) continue;
    entry.opens_query = StartsQuery(index + 1);
    if (closings.empty()) continue;
    entry.after_group = closings.back() + 1;
    closings.pop_back();
  }
}

bool Cursor::StartsQuery(size_t index) const {
  const Entry& first = EntryAt(index);
  if (first.opens_query) {
    return IsAnyOf(EntryAt(first.after_group).token, {")", "UNION", "INTERSECT", "EXCEPT", "MINUS", "ORDER", "SORT",
                                                      "CLUSTER", "DISTRIBUTE", "LIMIT", "OFFSET", "|>"});
  }
  if (!IsAnyOf(first.token, {"SELECT", "WITH", "VALUES", "TABLE", "FROM"})) return false;
  // Each of these words can also name a column, as in (values[0] > 1).
  const Token& second = EntryAt(index + 1).token;
  if (second.kind != TokenKind::kSymbol) return !IsAnyOf(second, {"IS", "IN", "LIKE", "BETWEEN", "AND", "OR"});
  if (first.token.Is("SELECT")) return !IsAnyOf(second, {")", ",", ".", "="});
  return second.Is("(") || (first.token.Is("VALUES") && second.Is("-"));
}

Token Cursor::Take() {
  const Token token = Peek();
  if (token.kind != TokenKind::kEnd) ++index_;
  tried_.clear();
  return token;
}

void Cursor::SkipTo(size_t offset) {
  while (Peek().kind != TokenKind::kEnd && Peek().end() <= offset) Take();
}

bool Cursor::At(std::string_view spelling) {
  if (Peek().Is(spelling)) return true;
  tried_.push_back(spelling);
  return false;
}

bool Cursor::At(Spellings sequence) {
  size_t ahead = 0;
  return At(*sequence.begin()) &&
         std::ranges::all_of(sequence, [&](std::string_view spelling) { return Peek(ahead++).Is(spelling); });
}

bool Cursor::Accept(std::string_view spelling) {
  if (!At(spelling)) return false;
  Take();
  return true;
}

bool Cursor::Accept(Spellings sequence) {
  if (!At(sequence)) return false;
  SkipTo(Peek(sequence.size() - 1).end());
  return true;
}

void Cursor::Expect(std::string_view spelling) {
  if (!Accept(spelling)) FailExpecting(Format("'{}'", spelling));
}

Origin Cursor::Since(uint32_t begin) const {
  const uint32_t end = index_ == 0 ? begin : entries_[index_ - 1].token.end();
  return {source_.sql, begin, std::max(begin, end)};
}

std::string Cursor::SuggestKeyword() const {
  // In "SELECT a FORM t" the slip is taken for an alias, so the error shows one token late.
  for (size_t back = 0; back <= std::min<size_t>(index_, 1); ++back) {
    const Token& token = entries_[index_ - back].token;
    if (token.kind != TokenKind::kWord) continue;
    const std::string word = AsciiUpper(token.text);
    std::vector<std::string> candidates;
    for (const std::string_view keyword : tried_) {
      if (IsSlipFor(word, keyword)) candidates.emplace_back(keyword);
    }
    const std::vector<std::string> nearest = NearestNames(word, candidates, 1);
    if (!nearest.empty()) return Format(" Did you mean {} instead of '{}'?", nearest.front(), token.text);
  }
  return "";
}

void Cursor::FailExpecting(std::string_view expected) const {
  const Token& token = Peek();
  if (token.kind == TokenKind::kUnclosedComment) {
    FailAt(OriginOf(token), kUnclosedComment,
           "This comment never ends. Close it, and each comment inside it, with */.");
  }
  if (token.kind == TokenKind::kUnclosedQuote) {
    FailAt(OriginOf(token), kParseSyntaxError, "Syntax error: this quote is never closed.");
  }
  FailAt(OriginOf(token), kParseSyntaxError, "Syntax error at or near {}: expected {}.{}", Describe(token), expected,
         SuggestKeyword());
}

void Cursor::FailUnsupported(std::string_view feature, std::string_view alternative) const {
  FailAt(OriginOf(Peek()), kUnsupportedFeature, "Firesteel does not support {} yet.{}{}", feature,
         alternative.empty() ? "" : " ", alternative);
}

Cursor::Nesting::Nesting(Cursor& cursor) : cursor_(cursor) {
  if (cursor.depth_ == kMaxSqlNesting) {
    FailAt(cursor.OriginOf(cursor.Peek()), kNestedTooDeeply,
           "The SQL is nested more than {} levels deep. Flatten it, or move parts of it into views.", kMaxSqlNesting);
  }
  ++cursor.depth_;
}

}  // namespace firesteel::core
