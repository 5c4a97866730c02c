#include "plan/execute_immediate.h"
#include "sql/command_grammar.h"

namespace firesteel::core {

bool AcceptVariableWord(Cursor& sql) {
  return (sql.Peek(1).IsName() || sql.Peek(1).Is("(")) && (sql.Accept("VAR") || sql.Accept("VARIABLE"));
}

PlanPtr ParseDeclare(Cursor& sql, uint32_t begin) {
  DeclareVariables declare{.replace = sql.Accept({"OR", "REPLACE"})};
  AcceptVariableWord(sql);
  declare.names = ParseList(sql, ParseNameParts);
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
  if (sql.At("(")) {
    set.names = ParseListInParentheses(sql, ParseNameParts);
    sql.Expect("=");
    PlanPtr query = ParseQueryInParentheses(sql);
    return MakeStatement(sql, begin, std::move(set), {std::move(query)});
  }
  set.values = ParseList(sql, [&](Cursor& /*sql*/) {
    set.names.push_back(ParseNameParts(sql));
    sql.Expect("=");
    return EndsItem(sql.Peek(1)) && sql.Accept("DEFAULT") ? nullptr : ParseExpr(sql);
  });
  return MakeStatement(sql, begin, std::move(set));
}

}  // namespace firesteel::core
