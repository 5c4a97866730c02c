#include <utility>

#include "plan/lambdas.h"
#include "plan/subqueries.h"
#include "sql/grammar.h"
#include "sql/variant_paths.h"

namespace firesteel::core {
namespace {

ExprPtr ParseCase(Cursor& sql) {
  const uint32_t begin = sql.Take().begin;
  const ExprPtr subject = sql.At("WHEN") ? nullptr : ParseExpr(sql);
  std::vector<ExprPtr> arguments;
  sql.Expect("WHEN");
  do {
    const ExprPtr test = ParseExpr(sql);
    arguments.push_back(subject ? MakeUnresolvedCall("=", {subject, test}, test->origin()) : test);
    sql.Expect("THEN");
    arguments.push_back(ParseExpr(sql));
  } while (sql.Accept("WHEN"));
  if (sql.Accept("ELSE")) arguments.push_back(ParseExpr(sql));
  sql.Expect("END");
  return MakeUnresolvedCall("when", std::move(arguments), sql.Since(begin));
}

/// CASE can also name a column.
bool AtCase(Cursor& sql) {
  if (!sql.At("CASE")) return false;
  const Token& next = sql.Peek(1);
  if (next.kind == TokenKind::kSymbol) return IsAnyOf(next, {"(", "-", "+", "~", "!"});
  return next.kind != TokenKind::kEnd && !IsAnyOf(next, {"AS", "FROM", "IS"});
}

ExprPtr ParseCast(Cursor& sql) {
  const Token keyword = sql.Take();
  sql.Expect("(");
  ExprPtr operand = ParseExpr(sql);
  sql.Expect("AS");
  UnresolvedCast cast{.type = ParseType(sql), .is_try = keyword.Is("TRY_CAST")};
  sql.Expect(")");
  return MakeUnresolved(std::move(cast), {std::move(operand)}, sql.Since(keyword.begin));
}

ExprPtr ParseColumn(Cursor& sql) {
  const uint32_t begin = sql.offset();
  UnresolvedColumn column{.parts = ParseNameParts(sql)};
  return MakeUnresolved(std::move(column), {}, sql.Since(begin));
}

ExprPtr ParseStar(Cursor& sql, std::vector<std::string> qualifier, uint32_t begin) {
  sql.Expect("*");
  UnresolvedStar star{.qualifier = std::move(qualifier)};
  if (sql.At({"EXCEPT", "("}) && !sql.OpensQuery(1)) {
    sql.Take();
    star.except = ParseListInParentheses(sql, ParseColumn);
  }
  return MakeUnresolved(std::move(star), {}, sql.Since(begin));
}

/// A column, a qualified star or a call.
ExprPtr ParseNamed(Cursor& sql) {
  const uint32_t begin = sql.offset();
  std::vector<std::string> parts;
  const bool is_whole = AtIdentifierClause(sql);  // What follows that is a field.
  ParseNamePart(sql, parts);
  while (!is_whole && sql.Accept(".")) {
    if (sql.At("*")) return ParseStar(sql, std::move(parts), begin);
    ParseNamePart(sql, parts);
  }
  if (sql.At("(")) return ParseCall(sql, parts, begin);
  return MakeUnresolved(UnresolvedColumn{.parts = std::move(parts)}, {}, sql.Since(begin));
}

/// (a) or the struct (a, b).
ExprPtr ParseParenthesized(Cursor& sql) {
  const uint32_t begin = sql.Take().begin;
  std::vector<ExprPtr> items = ParseList(sql, ParseNamedExpr);
  if (items.size() == 1 && items.front()->Is<Alias>() && !IsVariantPath(*items.front()))
    sql.FailExpecting("',': only a field of a struct has an alias");
  sql.Expect(")");
  return items.size() == 1 ? items.front() : MakeUnresolvedCall("struct", std::move(items), sql.Since(begin));
}

/// x -> body, or (x, y) -> body.
ExprPtr ParseLambda(Cursor& sql) {
  const uint32_t begin = sql.offset();
  UnresolvedLambda lambda{sql.At("(") ? ParseListInParentheses(sql, ParseName) : std::vector{ParseName(sql)}};
  sql.Expect("->");
  ExprPtr body = ParseExpr(sql);
  return MakeUnresolved(std::move(lambda), {std::move(body)}, sql.Since(begin));
}

/// (query) or EXISTS (query).
ExprPtr ParseSubquery(Cursor& sql) {
  const uint32_t begin = sql.offset();
  UnresolvedSubquery subquery{.kind = sql.Accept("EXISTS") ? SubqueryKind::kExists : SubqueryKind::kScalar};
  subquery.query = ParseQueryInParentheses(sql);
  return MakeUnresolved(std::move(subquery), {}, sql.Since(begin));
}

ExprPtr ParseOperand(Cursor& sql) {
  if ((sql.At("(") ? sql.PeekPastGroup() : sql.Peek(1)).Is("->")) return ParseLambda(sql);
  if (sql.OpensQuery(sql.At("EXISTS") ? 1 : 0)) return ParseSubquery(sql);
  if (sql.At("(")) return ParseParenthesized(sql);
  if (sql.At("*")) return ParseStar(sql, {}, sql.offset());
  if (AtCase(sql)) return ParseCase(sql);
  if (sql.At({"CAST", "("}) || sql.At({"TRY_CAST", "("})) return ParseCast(sql);
  if (ExprPtr literal = AcceptLiteral(sql)) return literal;
  if (sql.Peek().IsName()) return ParseNamed(sql);
  if (AtParameter(sql)) return ParseParameter(sql);
  sql.FailExpecting("an expression");
}

/// What follows a dot. Parentheses around a name change nothing: (a).b is a.b.
ExprPtr ParseField(Cursor& sql, const ExprPtr& value, uint32_t begin) {
  const Origin origin = sql.OriginOf(sql.Peek());
  std::string name = ParseName(sql);
  if (!value->Is<UnresolvedColumn>() || sql.text()[begin] != '(') {
    return MakeUnresolved(UnresolvedExtract{}, {value, MakeLiteral(Value::String(std::move(name)), origin)},
                          sql.Since(begin));
  }
  UnresolvedColumn column = *value->As<UnresolvedColumn>();
  column.parts.push_back(std::move(name));
  return MakeUnresolved(std::move(column), {}, sql.Since(begin));
}

}  // namespace

std::vector<ExprPtr> FieldsOfRow(const ExprPtr& expr) {
  const auto* call = expr->As<UnresolvedCall>();
  if (call == nullptr || call->name != "struct") return {expr};
  std::vector<ExprPtr> values = expr->children();
  for (ExprPtr& value : values) {
    if (value->Is<Alias>()) value = value->child();
  }
  return values;
}

ExprPtr ParsePrimary(Cursor& sql) {
  const uint32_t begin = sql.offset();
  ExprPtr expr = ParseOperand(sql);
  while (true) {
    if (sql.Accept("[")) {
      const Cursor::Nesting nesting(sql);
      ExprPtr key = ParseValueExpr(sql);
      sql.Expect("]");
      expr = MakeUnresolved(UnresolvedExtract{}, {std::move(expr), std::move(key)}, sql.Since(begin));
    } else if (sql.Accept(".")) {
      expr = ParseField(sql, expr, begin);
    } else if (sql.Peek(1).IsName() && !sql.Peek(1).Is("FROM") && sql.Accept("COLLATE")) {
      ExprPtr name = MakeLiteral(Value::String(JoinText(ParseNameParts(sql), ".")));
      expr = MakeUnresolvedCall("collate", {std::move(expr), std::move(name)}, sql.Since(begin));
    } else if (sql.Accept(":")) {
      expr = ParseVariantPath(sql, std::move(expr), begin);
    } else if (sql.Accept("::")) {
      UnresolvedCast cast{.type = ParseType(sql)};
      expr = MakeUnresolved(std::move(cast), {std::move(expr)}, sql.Since(begin));
    } else {
      break;
    }
  }
  return expr;
}

}  // namespace firesteel::core
