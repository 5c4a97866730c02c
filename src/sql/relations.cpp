#include <utility>

#include "formats/type_strings.h"
#include "plan/subqueries.h"
#include "sql/query_grammar.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kIncompatibleJoinTypes{"INCOMPATIBLE_JOIN_TYPES", "42613", ErrorKind::kParse};
constexpr ErrorClass kInvalidLateralJoin{"INVALID_LATERAL_JOIN_TYPE", "42613", ErrorKind::kParse};
constexpr ErrorClass kLateralUsing{"UNSUPPORTED_FEATURE.LATERAL_JOIN_USING", "0A000", ErrorKind::kParse};
constexpr ErrorClass kLateralTable{"INVALID_SQL_SYNTAX.LATERAL_WITHOUT_SUBQUERY_OR_TABLE_VALUED_FUNC", "42000",
                                   ErrorKind::kParse};
constexpr ErrorClass kQualifiedFunction{"INVALID_SQL_SYNTAX.INVALID_TABLE_VALUED_FUNC_NAME", "42000",
                                        ErrorKind::kParse};
constexpr ErrorClass kTimeTravel{"UNSUPPORTED_FEATURE.TIME_TRAVEL", "0A000", ErrorKind::kAnalysis};
constexpr ErrorClass kLateralWithPivot{"NOT_ALLOWED_IN_FROM.LATERAL_WITH_PIVOT", "42601", ErrorKind::kParse};
constexpr ErrorClass kLateralWithUnpivot{"NOT_ALLOWED_IN_FROM.LATERAL_WITH_UNPIVOT", "42601", ErrorKind::kParse};

/// Spark's alias for a subquery that has none. It hides the qualifiers inside.
constexpr std::string_view kAnonymousSubquery = "__auto_generated_subquery_name";

/// Reads [AS] name [(columns)]. Without one, `relation` is named `default_name`, if there is any.
PlanPtr ParseTableAlias(Cursor& sql, PlanPtr relation, uint32_t begin, std::string_view default_name = {}) {
  relation = ParseTableSample(sql, std::move(relation));
  UnresolvedAlias alias{.name = std::string(default_name)};
  if (sql.Accept("AS") || AtBareTableAlias(sql)) {
    // As no word is reserved, AS (a, b) gives the name `as`.
    alias.name = sql.At("(") ? "as" : ParseName(sql);
    if (sql.At("(")) alias.columns = ParseListInParentheses(sql, ParseName);
  } else if (default_name.empty()) {
    return relation;
  }
  return MakePlan(std::move(alias), {std::move(relation)}, sql.Since(begin));
}

std::vector<ExprPtr> ParseRow(Cursor& sql) { return FieldsOfRow(ParseExpr(sql)); }

bool AtFunctionCall(const Cursor& sql) {
  size_t last = 0;
  while (sql.Peek(last).IsName() && sql.Peek(last + 1).Is(".")) last += 2;
  if (sql.Peek(last).Is("IDENTIFIER") && sql.Peek(last + 1).Is("(")) return sql.PeekPastGroup(last + 1).Is("(");
  return sql.Peek(last).IsName() && sql.Peek(last + 1).Is("(");
}

/// What may follow a table's name, but needs a kind of table that there is not.
void RejectTableModifiers(Cursor& sql) {
  const size_t word = sql.Peek().Is("FOR") ? 1 : 0;
  if (IsAnyOf(sql.Peek(word), {"VERSION", "SYSTEM_VERSION", "TIMESTAMP", "SYSTEM_TIME"}) &&
      sql.Peek(word + 1).Is("AS")) {
    FailAt(sql.OriginOf(sql.Peek()), kTimeTravel, "Tables keep no earlier versions to read.");
  }
  if (sql.Peek().Is("WITH") && sql.Peek(1).Is("(")) {
    sql.FailUnsupported("options after a table's name", "Give them in CREATE TABLE or CREATE TEMPORARY VIEW.");
  }
}

ExprPtr ParseFunctionCall(Cursor& sql) {
  const uint32_t begin = sql.offset();
  const std::vector<std::string> name = ParseNameParts(sql);
  if (name.size() > 1) FailAt(sql.Since(begin), kQualifiedFunction, "A table function is named without its database.");
  ExprPtr call = ParseCall(sql, name, begin);
  if (!call->Is<UnresolvedCall>())
    FailAt(call->origin(), kParseSyntaxError, "Syntax error: a table function takes no OVER.");
  return call;
}

/// VALUES can also name a table.
bool AtValues(Cursor& sql) {
  const Token& next = sql.Peek(1);
  return sql.At("VALUES") && !EndsItem(next) && !IsAnyOf(next, {".", "AS", "WHERE", "JOIN", "GROUP", "ORDER", "LIMIT"});
}

PlanPtr ParseRelation(Cursor& sql) {
  const uint32_t begin = sql.offset();
  if (AtValues(sql)) return ParseValues(sql);
  if (sql.OpensQuery()) return ParseTableAlias(sql, ParseQueryInParentheses(sql), begin, kAnonymousSubquery);

  PlanPtr relation;
  if (sql.Accept("(")) {
    const Cursor::Nesting nesting(sql);
    relation = ParseFrom(sql);
    sql.Expect(")");
  } else if (AtFunctionCall(sql)) {
    UnresolvedTableFunction function{.call = ParseFunctionCall(sql)};
    relation = MakePlan(std::move(function), {}, sql.Since(begin));
  } else {
    relation = ParseTableName(sql);
    RejectTableModifiers(sql);
  }
  return ParseTableAlias(sql, std::move(relation), begin);
}

/// Moves past LATERAL, and says whether it was there.
bool AcceptLateral(Cursor& sql) {
  if (!sql.Accept("LATERAL")) return false;
  if (!sql.OpensQuery() && (!AtFunctionCall(sql) || AtValues(sql))) {
    FailAt(sql.OriginOf(sql.Peek()), kLateralTable, "LATERAL must be followed by a subquery or a table function.");
  }
  return true;
}

PlanPtr MakeJoin(UnresolvedJoin join, bool is_lateral, Inputs inputs, const Origin& origin) {
  if (!is_lateral) return MakePlan(std::move(join), std::move(inputs), origin);
  if (join.natural) FailAt(origin, kIncompatibleJoinTypes, "A join cannot be both NATURAL and LATERAL.");
  if (!join.using_columns.empty()) FailAt(origin, kLateralUsing, "A lateral join takes ON, not USING.");
  if (join.type != JoinType::kInner && join.type != JoinType::kLeft) {
    FailAt(origin, kInvalidLateralJoin, "A lateral join must be an inner, cross or left outer join.");
  }
  return MakePlan(UnresolvedLateralJoin{join.type, join.condition}, std::move(inputs), origin);
}

/// The words before JOIN, or nothing if no join starts here.
std::optional<JoinType> AcceptJoinType(Cursor& sql) {
  if (sql.At("JOIN") || sql.Accept("INNER") || sql.Accept("CROSS")) return JoinType::kInner;
  const bool is_left = sql.Accept("LEFT");
  if (sql.Accept("SEMI")) return JoinType::kSemi;
  if (sql.Accept("ANTI")) return JoinType::kAnti;
  JoinType type = JoinType::kLeft;
  if (!is_left) {
    if (!sql.At("RIGHT") && !sql.At("FULL")) return std::nullopt;
    type = sql.Take().Is("RIGHT") ? JoinType::kRight : JoinType::kFull;
  }
  sql.Accept("OUTER");
  return type;
}

}  // namespace

PlanPtr AcceptJoin(Cursor& sql, const PlanPtr& left) {
  const uint32_t begin = sql.offset();
  UnresolvedJoin join{.natural = sql.Accept("NATURAL")};
  if (join.natural && sql.Accept("CROSS")) {
    FailAt(sql.Since(begin), kIncompatibleJoinTypes, "A join cannot be both NATURAL and CROSS.");
  }
  const std::optional<JoinType> type = AcceptJoinType(sql);
  if (!type && !join.natural) return nullptr;
  sql.Expect("JOIN");
  join.type = type.value_or(JoinType::kInner);

  const bool is_lateral = AcceptLateral(sql);
  PlanPtr right = ParseRelation(sql);
  if (!join.natural) {
    if (sql.Accept("ON")) {
      join.condition = ParseExpr(sql);
    } else if (sql.Accept("USING")) {
      join.using_columns = ParseListInParentheses(sql, ParseName);
    }
  }
  return MakeJoin(std::move(join), is_lateral, {left, std::move(right)}, sql.Since(begin));
}

PlanPtr ParseTableName(Cursor& sql) {
  const uint32_t begin = sql.offset();
  if (!sql.Peek().IsName()) sql.FailExpecting("a table or view");
  UnresolvedRelation relation{.parts = ParseNameParts(sql)};
  return MakePlan(std::move(relation), {}, sql.Since(begin));
}

PlanPtr ParseValues(Cursor& sql) {
  const uint32_t begin = sql.offset();
  sql.Expect("VALUES");
  UnresolvedValues values{.rows = ParseList(sql, ParseRow)};
  return ParseTableAlias(sql, MakePlan(std::move(values), {}, sql.Since(begin)), begin);
}

PlanPtr ParseLateralViews(Cursor& sql, PlanPtr input) {
  while (sql.At({"LATERAL", "VIEW"})) {
    const uint32_t begin = sql.Take().begin;
    sql.Take();
    UnresolvedLateralView view{.outer = sql.Accept("OUTER")};
    view.call = ParseFunctionCall(sql);
    view.name = ParseName(sql);
    if (sql.Accept("AS") || AtBareTableAlias(sql)) view.columns = ParseList(sql, ParseName);
    input = MakePlan(std::move(view), {std::move(input)}, sql.Since(begin));
  }
  return input;
}

PlanPtr ParseFrom(Cursor& sql) {
  const uint32_t begin = sql.offset();
  AcceptLateral(sql);
  PlanPtr plan = ParseRelation(sql);
  // In Spark a comma binds as tightly as JOIN: in `a, b JOIN c ON ...` the condition sees all three.
  while (true) {
    if (sql.Accept(",")) {
      const bool is_lateral = AcceptLateral(sql);
      PlanPtr right = ParseRelation(sql);
      plan = MakeJoin({}, is_lateral, {std::move(plan), std::move(right)}, sql.Since(begin));
    } else if (PlanPtr joined = AcceptJoin(sql, plan)) {
      plan = std::move(joined);
    } else if (PlanPtr reshaped = AcceptPivot(sql, plan)) {
      plan = std::move(reshaped);
    } else {
      break;
    }
  }
  plan = ParseLateralViews(sql, std::move(plan));
  if (sql.At("PIVOT") || sql.At("UNPIVOT")) {
    FailAt(sql.OriginOf(sql.Peek()), sql.At("PIVOT") ? kLateralWithPivot : kLateralWithUnpivot,
           "This cannot follow LATERAL VIEW. Put that in a subquery.");
  }
  return plan;
}

}  // namespace firesteel::core
