#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/error.h"
#include "base/settings.h"
#include "sql/lexer.h"

namespace firesteel::core {

struct SqlParameters;

/// Keywords in upper case, or symbols.
using Spellings = std::initializer_list<std::string_view>;

bool IsAnyOf(const Token& token, Spellings spellings);

/// The parser's place in the tokens of one statement. It only moves forward, so parsing takes linear time: where the
/// grammar is ambiguous, it looks past a pair of parentheses in one step.
class Cursor {
 public:
  Cursor(Origin source, const Settings& settings);

  const Settings& settings() const { return settings_; }

  /// nullptr if the statement has none. They outlive the cursor.
  const SqlParameters* parameters() const { return parameters_; }
  void set_parameters(const SqlParameters* parameters) { parameters_ = parameters; }

  /// How many ? came before this one.
  size_t CountPositionalMarker() { return positional_markers_++; }

  /// The text up to the end of the statement. Offsets count from its start.
  std::string_view text() const { return std::string_view(*source_.sql).substr(0, source_.end); }

  const Token& Peek(size_t ahead = 0) const { return EntryAt(index_ + ahead).token; }
  Token Take();

  /// Moves past a stretch of text that was read by other means.
  void SkipTo(size_t offset);

  /// Whether the next tokens are these.
  bool At(std::string_view spelling);
  bool At(Spellings sequence);

  /// The same, moving past them if they are.
  bool Accept(std::string_view spelling);
  bool Accept(Spellings sequence);

  void Expect(std::string_view spelling);

  /// Whether that token is a `(` around a query, rather than around an expression or a join.
  bool OpensQuery(size_t ahead = 0) const { return EntryAt(index_ + ahead).opens_query; }

  /// The token after the `)` that closes that `(`.
  const Token& PeekPastGroup(size_t ahead = 0) const { return EntryAt(EntryAt(index_ + ahead).after_group).token; }

  /// Where the next token begins.
  uint32_t offset() const { return Peek().begin; }

  /// From `begin` to the end of the last token taken.
  Origin Since(uint32_t begin) const;
  Origin OriginOf(const Token& token) const { return {source_.sql, token.begin, token.end()}; }

  /// A syntax error at the next token. `expected` is a phrase such as "a name".
  [[noreturn]] void FailExpecting(std::string_view expected) const;

  /// For Spark syntax that starts at the next token and that the engine cannot run yet.
  [[noreturn]] void FailUnsupported(std::string_view feature, std::string_view alternative = {}) const;

  /// Counts a level of nesting while it lives. Every cycle in the grammar holds one.
  class Nesting {
   public:
    explicit Nesting(Cursor& cursor);
    ~Nesting() { --cursor_.depth_; }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;

   private:
    Cursor& cursor_;
  };

 private:
  struct Entry {
    Token token;
    uint32_t after_group = UINT32_MAX;  ///< For a `(` that is closed: the index after its `)`.
    bool opens_query = false;
  };

  const Entry& EntryAt(size_t index) const { return index < entries_.size() ? entries_[index] : entries_.back(); }
  void MatchParentheses();
  bool StartsQuery(size_t index) const;
  std::string SuggestKeyword() const;

  Origin source_;
  const Settings& settings_;
  std::vector<Entry> entries_;  ///< The last is kEnd.
  const SqlParameters* parameters_ = nullptr;
  size_t positional_markers_ = 0;
  size_t index_ = 0;
  int depth_ = 0;
  std::vector<std::string_view> tried_;  ///< What the grammar would have taken in place of the next token.
};

/// One or more of what `parse_item` reads, separated by commas.
template <typename ParseItem>
auto ParseList(Cursor& sql, ParseItem parse_item) {
  std::vector<std::invoke_result_t<ParseItem, Cursor&>> items;
  do {
    items.push_back(parse_item(sql));
  } while (sql.Accept(","));
  return items;
}

template <typename ParseItem>
auto ParseListInParentheses(Cursor& sql, ParseItem parse_item) {
  sql.Expect("(");
  auto items = ParseList(sql, parse_item);
  sql.Expect(")");
  return items;
}

}  // namespace firesteel::core
