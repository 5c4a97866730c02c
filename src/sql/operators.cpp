#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "plan/named_as.h"
#include "plan/subqueries.h"
#include "plan/unresolved_frames.h"
#include "sql/grammar.h"

// From the loosest to the tightest: OR, AND, NOT, predicates, the binary operators, the prefix operators.
namespace firesteel::core {
namespace {

constexpr ErrorClass kInvalidEscape{"INVALID_ESC", "42604", ErrorKind::kParse};

constexpr ErrorClass kBangForNot{"SYNTAX_DISCONTINUED.BANG_EQUALS_NOT", "42601", ErrorKind::kParse};

const Setting<bool> kBangMeansNot{"spark.sql.legacy.bangEqualsNot", "false"};
const Setting<bool> kQuotedNamesArePatterns{"spark.sql.parser.quotedRegexColumnNames", "false"};

enum class Precedence : uint8_t { kComparison, kBitOr, kBitXor, kBitAnd, kShift, kSum, kProduct };

struct BinaryOperator {
  std::string_view spelling;
  std::string_view function;
  Precedence precedence;
};

constexpr auto kBinaryOperators = std::to_array<BinaryOperator>({
    {"=", "=", Precedence::kComparison},
    {"==", "=", Precedence::kComparison},
    {"<=>", "<=>", Precedence::kComparison},
    {"<>", "!=", Precedence::kComparison},
    {"!=", "!=", Precedence::kComparison},
    {"<", "<", Precedence::kComparison},
    {"<=", "<=", Precedence::kComparison},
    {"!>", "<=", Precedence::kComparison},
    {">", ">", Precedence::kComparison},
    {">=", ">=", Precedence::kComparison},
    {"!<", ">=", Precedence::kComparison},
    {"|", "|", Precedence::kBitOr},
    {"^", "^", Precedence::kBitXor},
    {"&", "&", Precedence::kBitAnd},
    {"<<", "<<", Precedence::kShift},
    {">>", ">>", Precedence::kShift},
    {">>>", ">>>", Precedence::kShift},
    {"+", "+", Precedence::kSum},
    {"-", "-", Precedence::kSum},
    {"||", "concat", Precedence::kSum},
    {"*", "*", Precedence::kProduct},
    {"/", "/", Precedence::kProduct},
    {"%", "%", Precedence::kProduct},
    {"DIV", "div", Precedence::kProduct},
});

const BinaryOperator* FindBinaryOperator(const Token& token) {
  const auto* found = std::ranges::find_if(kBinaryOperators, [&](const auto& op) { return token.Is(op.spelling); });
  return found == kBinaryOperators.end() ? nullptr : found;
}

/// The function of the prefix operator at the cursor, or nothing. The minus of a negative number is part of it.
std::string_view PrefixFunction(const Cursor& sql) {
  if (sql.Peek().Is("-")) return sql.Peek(1).kind == TokenKind::kNumber ? "" : "negative";
  if (sql.Peek().Is("+")) return "positive";
  return sql.Peek().Is("~") ? "~" : "";
}

ExprPtr ParsePrefixed(Cursor& sql) {
  const std::string_view function = PrefixFunction(sql);
  if (function.empty()) return ParsePrimary(sql);
  const Cursor::Nesting nesting(sql);
  const uint32_t begin = sql.Take().begin;
  ExprPtr operand = ParsePrefixed(sql);
  return MakeUnresolvedCall(std::string(function), {std::move(operand)}, sql.Since(begin));
}

/// Takes only operators that bind tighter than `outer`, the one whose right operand this is.
ExprPtr ParseBinary(Cursor& sql, const BinaryOperator* outer) {
  const uint32_t begin = sql.offset();
  ExprPtr left = ParsePrefixed(sql);
  while (const BinaryOperator* op = FindBinaryOperator(sql.Peek())) {
    if (outer != nullptr && op->precedence <= outer->precedence) break;
    sql.Take();
    ExprPtr right = ParseBinary(sql, op);
    left = MakeUnresolvedCall(std::string(op->function), {std::move(left), std::move(right)}, sql.Since(begin));
  }
  return left;
}

ExprPtr NegateIf(bool negated, const ExprPtr& expr) {
  return negated ? MakeUnresolvedCall("not", {expr}, expr->origin()) : expr;
}

template <typename Connective>
ExprPtr Connect(std::vector<ExprPtr> operands, Origin origin) {
  if (operands.size() == 1) return operands.front();
  return MakeUnresolved(Connective{}, std::move(operands), std::move(origin));
}

/// What stands to the left of a predicate's keyword.
struct Subject {
  ExprPtr value;
  uint32_t begin = 0;
  bool negated = false;
};

ExprPtr MakePredicate(const Cursor& sql, const Subject& subject, std::string function, std::vector<ExprPtr> operands) {
  operands.insert(operands.begin(), subject.value);
  return NegateIf(subject.negated,
                  MakeUnresolvedCall(std::move(function), std::move(operands), sql.Since(subject.begin)));
}

/// The NOT inside a predicate, for which older Sparks also took `!`.
bool AcceptInnerNot(Cursor& sql) {
  if (!sql.Peek().Is("!")) return sql.Accept("NOT");
  if (!sql.settings().Get(kBangMeansNot)) {
    FailAt(sql.OriginOf(sql.Peek()), kBangForNot, "Write NOT here. ! negates only a whole expression.");
  }
  return sql.Accept("!");
}

ExprPtr ParseIs(Cursor& sql, Subject subject) {
  const bool has_not = AcceptInnerNot(sql);
  if (sql.Accept("NULL") || sql.Accept("UNKNOWN")) {
    return MakePredicate(sql, subject, has_not ? "isnotnull" : "isnull", {});
  }
  if (sql.At("TRUE") || sql.At("FALSE")) {
    subject.negated = has_not;
    const Token truth = sql.Take();
    return MakePredicate(sql, subject, "<=>", {MakeLiteral(Value::Boolean(truth.Is("TRUE")), sql.OriginOf(truth))});
  }
  if (!sql.Accept("DISTINCT")) sql.FailExpecting("NULL, TRUE, FALSE, UNKNOWN or DISTINCT FROM");
  sql.Expect("FROM");
  subject.negated = !has_not;
  return MakePredicate(sql, subject, "<=>", {ParseValueExpr(sql)});
}

ExprPtr ParseBetween(Cursor& sql, const Subject& subject) {
  ExprPtr low = ParseValueExpr(sql);
  sql.Expect("AND");
  return MakePredicate(sql, subject, "between", {std::move(low), ParseValueExpr(sql)});
}

ExprPtr ParseIn(Cursor& sql, const Subject& subject) {
  if (!sql.OpensQuery()) return MakePredicate(sql, subject, "in", ParseListInParentheses(sql, ParseExpr));
  UnresolvedSubquery subquery{.kind = SubqueryKind::kIn, .query = ParseQueryInParentheses(sql)};
  return NegateIf(subject.negated,
                  MakeUnresolved(std::move(subquery), FieldsOfRow(subject.value), sql.Since(subject.begin)));
}

ExprPtr ParseEscapeCharacter(Cursor& sql) {
  const uint32_t begin = sql.offset();
  std::string escape = ParseString(sql);
  if (CountCharacters(escape) != 1) FailAt(sql.Since(begin), kInvalidEscape, "ESCAPE takes exactly one character.");
  return MakeLiteral(Value::String(std::move(escape)), sql.Since(begin));
}

bool IsStringLiteral(const ExprPtr& expr) {
  return expr->Is<Literal>() && expr->As<Literal>()->value.type().Is(TypeId::kString);
}

/// ANY, SOME or ALL, and the patterns.
ExprPtr ParseLikeList(Cursor& sql, const Subject& subject, const std::string& function) {
  const bool all = sql.Take().Is("ALL");
  std::vector<ExprPtr> tests = ParseListInParentheses(sql, ParseExpr);
  const bool has_own_name = std::ranges::all_of(tests, IsStringLiteral);
  for (ExprPtr& test : tests) test = MakePredicate(sql, subject, function, {test});
  const Origin origin = sql.Since(subject.begin);
  ExprPtr condition = all ? Connect<And>(std::move(tests), origin) : Connect<Or>(std::move(tests), origin);
  if (!has_own_name) return condition;
  NamedAsCall named{Format("{}like{}", subject.negated ? "not" : "", all ? "all" : "any")};
  const ExprPtr shown = function == "ilike" ? MakeUnresolvedCall("lower", {subject.value}) : subject.value;
  return MakeUnresolved(std::move(named), {std::move(condition), shown}, origin);
}

ExprPtr ParseLike(Cursor& sql, const Subject& subject, const std::string& function) {
  if (IsAnyOf(sql.Peek(), {"ANY", "SOME", "ALL"}) && sql.Peek(1).Is("(")) return ParseLikeList(sql, subject, function);
  std::vector<ExprPtr> operands{ParseValueExpr(sql)};
  if (sql.Peek(1).kind == TokenKind::kString && sql.Accept("ESCAPE")) operands.push_back(ParseEscapeCharacter(sql));
  return MakePredicate(sql, subject, function, std::move(operands));
}

ExprPtr ParsePredicated(Cursor& sql) {
  Subject subject{.begin = sql.offset()};
  subject.value = ParseValueExpr(sql);
  if (sql.Accept("IS")) return ParseIs(sql, subject);
  subject.negated = AcceptInnerNot(sql);
  if (sql.Accept("BETWEEN")) return ParseBetween(sql, subject);
  if (sql.Accept("IN")) return ParseIn(sql, subject);
  if (sql.Accept("LIKE")) return ParseLike(sql, subject, "like");
  if (sql.Accept("ILIKE")) return ParseLike(sql, subject, "ilike");
  if (sql.Accept("RLIKE") || sql.Accept("REGEXP")) return MakePredicate(sql, subject, "rlike", {ParseValueExpr(sql)});
  if (subject.negated) sql.FailExpecting("BETWEEN, IN, LIKE, ILIKE or RLIKE");
  return subject.value;
}

ExprPtr ParseNot(Cursor& sql) {
  const Cursor::Nesting nesting(sql);
  const uint32_t begin = sql.offset();
  if (!sql.Accept("NOT") && !sql.Accept("!")) return ParsePredicated(sql);
  ExprPtr operand = ParseNot(sql);
  return MakeUnresolvedCall("not", {std::move(operand)}, sql.Since(begin));
}

/// A chain becomes one node, so that its length is not limited by the depth of a tree.
template <typename Connective>
ExprPtr ParseChain(Cursor& sql, std::string_view keyword, ExprPtr (*parse_operand)(Cursor&)) {
  const uint32_t begin = sql.offset();
  std::vector<ExprPtr> operands;
  do {
    operands.push_back(parse_operand(sql));
  } while (sql.Accept(keyword));
  return Connect<Connective>(std::move(operands), sql.Since(begin));
}

ExprPtr ParseAnd(Cursor& sql) { return ParseChain<And>(sql, "AND", ParseNot); }

/// A column whose name is more than a word, as the pattern that it spells; else nullptr.
ExprPtr AsColumnPattern(const ExprPtr& expr) {
  const auto* column = expr->As<UnresolvedColumn>();
  const auto is_plain = [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_' || byte >= 0x80; };
  if (column == nullptr || std::ranges::all_of(column->parts.back(), is_plain)) return nullptr;
  UnresolvedRegex regex{.pattern = column->parts.back(), .among = {.qualifier = column->parts}};
  regex.among.qualifier.pop_back();
  return MakeUnresolved(std::move(regex), {}, expr->origin());
}

}  // namespace

ExprPtr ParseExpr(Cursor& sql) { return ParseChain<Or>(sql, "OR", ParseAnd); }

ExprPtr ParseValueExpr(Cursor& sql) { return ParseBinary(sql, nullptr); }

ExprPtr ParseNamedExpr(Cursor& sql) {
  const uint32_t begin = sql.offset();
  ExprPtr expr = ParseExpr(sql);
  if (sql.settings().Get(kQuotedNamesArePatterns)) expr = RewriteUp(expr, AsColumnPattern);
  if (expr->Is<UnresolvedStar>()) return expr;
  if (!sql.Accept("AS") && !AtBareColumnAlias(sql)) return expr;
  Alias alias{.names = sql.At("(") ? ParseListInParentheses(sql, ParseName) : std::vector{ParseName(sql)}};
  return MakeUnresolved(std::move(alias), {std::move(expr)}, sql.Since(begin));
}

}  // namespace firesteel::core
