#include "sql/parser.h"

#include <memory>
#include <utility>

#include "sql/block_depth.h"
#include "sql/command_grammar.h"
#include "sql/parameters.h"
#include "sql/substitution.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kEmptyStatement{"PARSE_EMPTY_STATEMENT", "42617", ErrorKind::kParse};

Origin WholeText(std::string text) {
  const auto size = static_cast<uint32_t>(text.size());
  return {std::make_shared<const std::string>(std::move(text)), 0, size};
}

void ExpectEnd(const Cursor& sql, std::string_view of_what) {
  if (sql.Peek().kind != TokenKind::kEnd) sql.FailExpecting(Format("the end of the {}", of_what));
}

void SkipSemicolons(Cursor& sql) {
  while (sql.At(";")) sql.Take();
}

PlanPtr ParseWholeStatement(Cursor& sql) {
  if (sql.Peek().kind == TokenKind::kEnd) Fail(kEmptyStatement, "The statement is empty.");
  PlanPtr plan = ParseCommandOrQuery(sql);
  SkipSemicolons(sql);
  ExpectEnd(sql, "statement");
  return plan;
}

}  // namespace

PlanPtr ParseStatement(std::string_view text, const Settings& settings) {
  return ParseStatement(WholeText(std::string(text)), settings);
}

PlanPtr ParseStatement(const Origin& statement, const Settings& settings) {
  return ParseStatement(statement, settings, {});
}

PlanPtr ParseStatement(std::string_view text, const Settings& settings, const SqlParameters& parameters) {
  return ParseStatement(WholeText(std::string(text)), settings, parameters);
}

PlanPtr ParseStatement(const Origin& statement, const Settings& settings, const SqlParameters& parameters) {
  Cursor sql(SubstituteSettings(statement, settings), settings);
  sql.set_parameters(&parameters);
  CheckMarkersAreOfOneKind(sql);
  return ParseWholeStatement(sql);
}

ExprPtr ParseExpression(std::string_view text, const Settings& settings) {
  Cursor sql(SubstituteSettings(WholeText(std::string(text)), settings), settings);
  ExprPtr expr = ParseNamedExpr(sql);
  ExpectEnd(sql, "expression");
  return expr;
}

std::vector<std::string> ParseQualifiedName(std::string_view text) {
  const Settings settings;
  Cursor sql(WholeText(std::string(text)), settings);
  if (sql.Peek().kind == TokenKind::kEnd) Fail(kEmptyStatement, "The name is empty.");
  std::vector<std::string> parts = ParseNameParts(sql);
  ExpectEnd(sql, "name");
  return parts;
}

Script SplitStatements(std::string text) {
  const Origin whole = WholeText(std::move(text));
  Script script;
  Lexer lexer(*whole.sql, 0);
  BlockDepth blocks;
  for (Token token = lexer.Next(); token.kind != TokenKind::kEnd; token = lexer.Next()) {
    blocks.Pass(token);
    if (token.Is(";") && !blocks.is_inside()) {
      script.complete = true;
      continue;
    }
    if (script.complete) script.statements.push_back({whole.sql, token.begin, token.begin});
    script.statements.back().end = token.end();
    script.complete = false;
  }
  return script;
}

}  // namespace firesteel::core
