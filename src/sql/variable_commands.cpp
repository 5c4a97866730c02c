#include "plan/execute_immediate.h"
#include "plan/memory_table.h"
#include "sql/command_grammar.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNoTypeOrDefault{"INVALID_SQL_SYNTAX.VARIABLE_TYPE_OR_DEFAULT_REQUIRED", "42000",
                                      ErrorKind::kParse};

}  // namespace

bool AcceptVariableWord(Cursor& sql) {
  return (sql.Peek(1).IsName() || sql.Peek(1).Is("(")) && (sql.Accept("VAR") || sql.Accept("VARIABLE"));
}

PlanPtr ParseDeclare(Cursor& sql, uint32_t begin) {
  DeclareVariables declare{.replace = sql.Accept({"OR", "REPLACE"})};
  AcceptVariableWord(sql);
  if (sql.At({"IF", "NOT", "EXISTS"})) sql.FailExpecting("a name: a variable takes OR REPLACE, not IF NOT EXISTS");
  declare.names = ParseList(sql, ParseNameParts);
  if (AtStatementEnd(sql)) FailAt(sql.Since(begin), kNoTypeOrDefault, "A variable needs a type or a default.");
  if (!sql.At("DEFAULT") && !sql.At("=")) declare.type = ParseType(sql);
  if (sql.Accept("DEFAULT") || sql.Accept("=")) declare.default_value = ParseExpr(sql);
  return MakeStatement(sql, begin, std::move(declare));
}

PlanPtr ParseExecute(Cursor& sql, uint32_t begin) {
  sql.Expect("IMMEDIATE");
  ExecuteImmediate execute{.text = ParseExpr(sql)};
  if (sql.Accept("INTO")) execute.into = ParseList(sql, ParseNameParts);
  if (sql.Accept("USING")) {
    const bool is_enclosed =
        sql.At("(") && !sql.OpensQuery() && EndsItem(sql.PeekPastGroup()) && !sql.PeekPastGroup().Is(",");
    execute.arguments = is_enclosed ? ParseListInParentheses(sql, ParseNamedExpr) : ParseList(sql, ParseNamedExpr);
  }
  return MakeStatement(sql, begin, std::move(execute));
}

PlanPtr ParseSetVariables(Cursor& sql, uint32_t begin) {
  SetVariables set;
  if (sql.At({"(", ")"})) FailAt(sql.Since(begin), kInvalidSetSyntax, "Name the variables between the parentheses.");
  if (sql.At("(")) {
    set.names = ParseListInParentheses(sql, ParseInnerName);
    sql.Expect("=");
    PlanPtr query = ParseQueryInParentheses(sql);
    return MakeStatement(sql, begin, std::move(set), {std::move(query)});
  }
  UnresolvedSelect select;
  select.items = ParseList(sql, [&](Cursor& /*sql*/) {
    const std::string name = set.names.emplace_back(ParseInnerName(sql)).back();
    sql.Expect("=");
    const ExprPtr value = ParseExpr(sql);
    // As in Spark, the values after this one see it, unless it is only the name of another.
    return value->Is<UnresolvedColumn>() ? value : MakeUnresolved(Alias{.names = {name}}, {value});
  });
  const PlanPtr one_row = MakePlan(UnresolvedTable{MakeOneRowTable()});
  return MakeStatement(sql, begin, std::move(set), {MakePlan(std::move(select), {one_row})});
}

}  // namespace firesteel::core
