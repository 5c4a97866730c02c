#include "sql/grammar.h"
#include "sql/parser.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNotConstant{"NOT_A_CONSTANT_STRING.NOT_CONSTANT", "42601", ErrorKind::kAnalysis};
constexpr ErrorClass kNotString{"NOT_A_CONSTANT_STRING.WRONG_TYPE", "42601", ErrorKind::kAnalysis};
constexpr ErrorClass kNullName{"NOT_A_CONSTANT_STRING.NULL", "42601", ErrorKind::kAnalysis};

std::string TextOf(const Expr& expr, const Origin& origin) {
  if (const auto* call = expr.As<UnresolvedCall>(); call != nullptr && call->name == "concat") {
    std::string text;
    for (const ExprPtr& part : expr.children()) text += TextOf(*part, origin);
    return text;
  }
  const auto* literal = expr.As<Literal>();
  if (literal == nullptr)
    FailAt(origin, kNotConstant, "IDENTIFIER takes strings and parameters, alone or joined by ||.");
  const Value& value = literal->value;
  if (!value.type().Is(TypeId::kString))
    FailAt(origin, kNotString, "IDENTIFIER takes a string, not {}.", value.type().ToSql());
  if (value.is_null()) FailAt(origin, kNullName, "IDENTIFIER cannot take NULL.");
  return value.AsString();
}

}  // namespace

bool AtIdentifierClause(const Cursor& sql) { return sql.Peek().Is("IDENTIFIER") && sql.Peek(1).Is("("); }

std::vector<std::string> ParseIdentifierClause(Cursor& sql) {
  const uint32_t begin = sql.Take().begin;
  sql.Expect("(");
  const ExprPtr argument = ParseExpr(sql);
  sql.Expect(")");
  return ParseQualifiedName(TextOf(*argument, sql.Since(begin)));
}

}  // namespace firesteel::core
