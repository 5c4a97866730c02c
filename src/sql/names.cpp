#include <algorithm>

#include "sql/command_grammar.h"
#include "sql/keywords.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kInvalidIdentifier{"INVALID_IDENTIFIER", "42602", ErrorKind::kParse};
constexpr ErrorClass kTooManyParts{"IDENTIFIER_TOO_MANY_NAME_PARTS", "42601", ErrorKind::kParse};

bool IsSetOperator(const Token& token) { return IsAnyOf(token, {"UNION", "INTERSECT", "EXCEPT", "MINUS"}); }

/// With the set operators, the only words that cannot be a table's alias.
bool IsJoinWord(const Token& token) {
  return IsAnyOf(
      token, {"JOIN", "INNER", "CROSS", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI", "NATURAL", "LATERAL", "ON", "USING"});
}

bool PrecedesBy(const Token& token) { return IsAnyOf(token, {"GROUP", "ORDER", "SORT", "CLUSTER", "DISTRIBUTE"}); }

bool StartsClause(const Token& token) {
  return PrecedesBy(token) || IsSetOperator(token) ||
         IsAnyOf(token, {"SELECT", "FROM", "WHERE", "HAVING", "WINDOW", "LIMIT", "OFFSET", "LATERAL"});
}

/// A word that starts a clause is still an alias where no such clause could follow, as in `SELECT 1 limit, 2`.
bool AtBareAlias(const Cursor& sql) {
  const Token& word = sql.Peek();
  const Token& next = sql.Peek(1);
  if (!word.IsName() || (word.Is("INSERT") && IsAnyOf(next, {"INTO", "OVERWRITE"}))) return false;
  if (!StartsClause(word) || EndsItem(next)) return true;
  return PrecedesBy(word) && (StartsClause(next) || IsJoinWord(next));
}

/// A few reserved words still name functions.
bool AtReservedWord(const Cursor& sql) {
  const Token& word = sql.Peek();
  if (word.kind != TokenKind::kWord || !IsReservedWord(word.text, sql.settings())) return false;
  if (IsAnyOf(word, {"FILTER", "LEFT", "RIGHT"})) return !sql.Peek(1).Is("(");
  return !IsAnyOf(word, {"CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "CURRENT_USER", "SESSION_USER", "USER"});
}

std::string Unquote(std::string_view quoted) {
  std::string name;
  for (size_t index = 1; index + 1 < quoted.size(); ++index) {
    name += quoted[index];
    if (quoted[index] == quoted.front()) ++index;
  }
  return name;
}

}  // namespace

std::string ParseName(Cursor& sql) {
  if (!sql.Peek().IsName()) sql.FailExpecting("a name");
  if (const uint32_t begin = sql.offset(); AtIdentifierClause(sql)) {
    std::vector<std::string> parts = ParseInnerName(sql);
    if (parts.size() > 1)
      FailAt(sql.Since(begin), kTooManyParts, "This name must have one part, not {}.", parts.size());
    return std::move(parts.front());
  }
  if (AtReservedWord(sql)) sql.FailExpecting("a name, which needs backticks to be a reserved word");
  const Token token = sql.Take();
  if (token.kind == TokenKind::kQuotedName) return Unquote(token.text);
  if (std::ranges::any_of(token.text, [](unsigned char byte) { return byte >= 0x80; })) {
    FailAt(sql.OriginOf(token), kInvalidIdentifier,
           "A name with anything but ASCII letters, digits and underscores needs backticks: {}.",
           QuoteName(token.text));
  }
  return std::string(token.text);
}

void ParseNamePart(Cursor& sql, std::vector<std::string>& parts) {
  if (AtIdentifierClause(sql)) {
    if (!parts.empty()) RejectLegacyIdentifier(sql);
    std::ranges::move(ParseIdentifierClause(sql), std::back_inserter(parts));
  } else {
    parts.push_back(ParseName(sql));
  }
}

std::vector<std::string> ParseNameParts(Cursor& sql) {
  const uint32_t begin = sql.offset();
  if (AtIdentifierClause(sql) && sql.PeekPastGroup(1).Is(".")) RejectLegacyIdentifier(sql);
  std::vector<std::string> parts;
  do {
    ParseNamePart(sql, parts);
  } while (sql.Accept("."));
  if (sql.Peek().Is("-") && sql.Peek(1).IsName()) {
    sql.SkipTo(sql.Peek(1).end());
    FailAt(sql.Since(begin), kInvalidIdentifier, "A name with a hyphen needs backticks around it.");
  }
  return parts;
}

bool EndsItem(const Token& token) { return token.kind == TokenKind::kEnd || IsAnyOf(token, {",", ")", ";"}); }

bool AtBareColumnAlias(const Cursor& sql) {
  if (AtBareAlias(sql)) return true;
  if (!sql.Peek().IsName() || !sql.Peek(1).Is("FROM")) return false;
  // In FROM FROM, the second word is a table's name unless one follows it.
  return !sql.Peek().Is("FROM") || (sql.Peek(2).IsName() && !StartsClause(sql.Peek(2)) && !IsJoinWord(sql.Peek(2)));
}

bool AtBareTableAlias(const Cursor& sql) {
  const Token& word = sql.Peek();
  if (IsJoinWord(word) || IsSetOperator(word)) return false;
  if (IsAnyOf(word, {"MAP", "REDUCE"})) {
    const Token& next = sql.Peek(1);
    return EndsItem(next) || StartsClause(next) || IsJoinWord(next) || IsAnyOf(next, {"(", "|>", "MAP", "REDUCE"});
  }
  if (IsAnyOf(word, {"PIVOT", "UNPIVOT", "TABLESAMPLE"})) {
    return !IsAnyOf(sql.Peek(1), {"(", "INCLUDE", "EXCLUDE"});
  }
  return AtBareAlias(sql);
}

}  // namespace firesteel::core
