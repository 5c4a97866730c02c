#include "plan/sql_functions.h"
#include "sql/command_grammar.h"

namespace firesteel::core {
namespace {

SqlParameter ParseSqlParameter(Cursor& sql) {
  SqlParameter parameter{.name = ParseName(sql), .type = ParseType(sql)};
  if (sql.Accept("DEFAULT")) parameter.default_value = ParseExpr(sql);
  if (sql.Accept("COMMENT")) ParseString(sql);
  return parameter;
}

bool AcceptCharacteristic(Cursor& sql, SqlFunctionCall& function) {
  if (sql.Accept("COMMENT")) {
    function.comment = ParseString(sql);
    return true;
  }
  // The body itself says all that these do.
  return sql.Accept({"LANGUAGE", "SQL"}) || sql.Accept("DETERMINISTIC") || sql.Accept({"NOT", "DETERMINISTIC"}) ||
         sql.Accept({"CONTAINS", "SQL"}) || sql.Accept({"READS", "SQL", "DATA"});
}

}  // namespace

PlanPtr ParseCreateFunction(Cursor& sql, uint32_t begin, bool replace) {
  SqlFunctionCall function{.name = ParseName(sql)};
  if (sql.At("AS")) sql.FailUnsupported("functions in Java classes", "Write it in SQL, or register a Python function.");
  sql.Expect("(");
  if (!sql.At(")")) function.parameters = ParseList(sql, ParseSqlParameter);
  sql.Expect(")");
  if (sql.At({"RETURNS", "TABLE"})) sql.FailUnsupported("SQL functions that return a table", "Use a view.");
  if (sql.Accept("RETURNS")) function.result_type = ParseType(sql);
  while (AcceptCharacteristic(sql, function)) continue;
  sql.Expect("RETURN");
  if (sql.At("SELECT") || sql.At("WITH")) sql.FailUnsupported("a bare query after RETURN", "Put it in parentheses.");
  function.body = ParseExpr(sql);
  return MakeStatement(sql, begin, CreateFunction{.function = std::move(function), .replace = replace});
}

PlanPtr AcceptShowFunctions(Cursor& sql, uint32_t begin) {
  ShowFunctions show;
  if (sql.Accept({"USER", "FUNCTIONS"})) {
    show.built_in = false;
  } else if (sql.Accept({"SYSTEM", "FUNCTIONS"})) {
    show.registered = false;
  } else if (!sql.Accept("FUNCTIONS") && !sql.Accept({"ALL", "FUNCTIONS"})) {
    return nullptr;
  }
  show.pattern = sql.Peek().IsName() && !sql.At("LIKE") ? ParseName(sql) : AcceptPattern(sql);
  return MakeStatement(sql, begin, std::move(show));
}

}  // namespace firesteel::core
