#include "sql/command_grammar.h"
#include "sql/parser.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNotConstant{"NOT_A_CONSTANT_STRING.NOT_CONSTANT", "42601", ErrorKind::kAnalysis};
constexpr ErrorClass kNotString{"NOT_A_CONSTANT_STRING.WRONG_TYPE", "42601", ErrorKind::kAnalysis};
constexpr ErrorClass kNullName{"NOT_A_CONSTANT_STRING.NULL", "42601", ErrorKind::kAnalysis};

const Setting<bool> kLegacyIdentifiers{"spark.sql.legacy.identifierClause", "false"};

std::string TextOf(const Cursor& sql, const ExprPtr& expr, const Origin& origin) {
  const std::optional<Value> value = EvaluateWhileParsing(sql, expr);
  // Outside a session's statements, as in expr(), there are only literals to join.
  if (const auto* call = expr->As<UnresolvedCall>(); !value.has_value() && call != nullptr && call->name == "concat") {
    std::string text;
    for (const ExprPtr& part : expr->children()) text += TextOf(sql, part, origin);
    return text;
  }
  if (!value.has_value()) FailAt(origin, kNotConstant, "IDENTIFIER takes a constant, which may read variables.");
  if (!value->type().Is(TypeId::kString)) {
    FailAt(origin, kNotString, "IDENTIFIER takes a string, not {}.", value->type().ToSql());
  }
  if (value->is_null()) FailAt(origin, kNullName, "IDENTIFIER cannot take NULL.");
  return value->AsString();
}

}  // namespace

bool AtIdentifierClause(const Cursor& sql) { return sql.Peek().Is("IDENTIFIER") && sql.Peek(1).Is("("); }

std::vector<std::string> ParseIdentifierClause(Cursor& sql) {
  const uint32_t begin = sql.Take().begin;
  sql.Expect("(");
  const ExprPtr argument = ParseExpr(sql);
  sql.Expect(")");
  return ParseQualifiedName(TextOf(sql, argument, sql.Since(begin)));
}

void RejectLegacyIdentifier(const Cursor& sql) {
  if (AtIdentifierClause(sql) && sql.settings().Get(kLegacyIdentifiers)) {
    sql.FailExpecting(Format("a plain name, because {} is set", kLegacyIdentifiers.key()));
  }
}

NameParts ParseInnerName(Cursor& sql) {
  RejectLegacyIdentifier(sql);
  return ParseNameParts(sql);
}

}  // namespace firesteel::core
