#include <utility>

#include "formats/intervals.h"
#include "plan/expr_nodes.h"
#include "plan/python_nodes.h"
#include "plan/unresolved_frames.h"
#include "sql/grammar.h"

namespace firesteel::core {
namespace {

using Arguments = std::vector<ExprPtr>;

/// One key, or several in parentheses: a comma outside them starts the next argument.
template <typename Parse>
auto ParseTableKeys(Cursor& sql, Parse parse) {
  sql.Expect("BY");
  return sql.At("(") ? ParseListInParentheses(sql, parse) : std::vector{parse(sql)};
}

/// TABLE name, TABLE(name) or TABLE(query), and how its rows are divided and ordered.
ExprPtr ParseTableArgument(Cursor& sql) {
  const uint32_t begin = sql.offset();
  sql.Expect("TABLE");
  TableArgument table;
  if (sql.OpensQuery()) {
    table.query = ParseQueryInParentheses(sql);
  } else {
    const bool in_parentheses = sql.Accept("(");
    table.query = ParseTableName(sql);
    if (in_parentheses) sql.Expect(")");
  }
  table.single_partition = sql.Accept({"WITH", "SINGLE", "PARTITION"});
  if (!table.single_partition && (sql.Accept("PARTITION") || sql.Accept("DISTRIBUTE"))) {
    table.partition_by = ParseTableKeys(sql, ParseExpr);
  }
  const bool is_divided = table.single_partition || !table.partition_by.empty();
  if (is_divided && (sql.Accept("ORDER") || sql.Accept("SORT"))) table.order_by = ParseTableKeys(sql, ParseSortKey);
  return MakeUnresolved(std::move(table), {}, sql.Since(begin));
}

ExprPtr ParseArgumentValue(Cursor& sql) {
  // A column may be named `table` too.
  const bool names_table =
      sql.Peek(1).IsName() && (EndsItem(sql.Peek(2)) || IsAnyOf(sql.Peek(2), {".", "WITH", "PARTITION"}));
  return sql.At("TABLE") && (sql.Peek(1).Is("(") || names_table) ? ParseTableArgument(sql) : ParseExpr(sql);
}

ExprPtr ParseArgument(Cursor& sql) {
  if (!sql.Peek(1).Is("=>")) return ParseArgumentValue(sql);
  const uint32_t begin = sql.offset();
  const ExprPtr name = MakeLiteral(Value::String(ParseName(sql)));
  sql.Expect("=>");
  const ExprPtr value = ParseArgumentValue(sql);
  return MakeUnresolvedCall("named_argument", {name, value}, sql.Since(begin));
}

void ParseMoreArguments(Cursor& sql, Arguments& arguments) {
  while (sql.Accept(",")) arguments.push_back(ParseArgument(sql));
}

/// extract(field FROM source)
Arguments ParseExtract(Cursor& sql) {
  const Origin origin = sql.OriginOf(sql.Peek());
  std::string field = sql.Peek().kind == TokenKind::kString ? ParseString(sql) : ParseName(sql);
  sql.Expect("FROM");
  return {MakeLiteral(Value::String(std::move(field)), origin), ParseExpr(sql)};
}

/// substring(text FROM start [FOR length])
Arguments ParseSubstring(Cursor& sql, UnresolvedCall& call) {
  Arguments arguments{ParseArgument(sql)};
  if (!sql.Accept("FROM")) return arguments;
  call.name = "substring";
  arguments.push_back(ParseExpr(sql));
  if (sql.Accept("FOR")) arguments.push_back(ParseExpr(sql));
  return arguments;
}

/// trim([BOTH | LEADING | TRAILING] [characters] FROM text)
Arguments ParseTrim(Cursor& sql, UnresolvedCall& call) {
  const bool has_side = IsAnyOf(sql.Peek(), {"BOTH", "LEADING", "TRAILING"}) && !EndsItem(sql.Peek(1));
  if (has_side) {
    const Token side = sql.Take();
    if (side.Is("LEADING")) call.name = "ltrim";
    if (side.Is("TRAILING")) call.name = "rtrim";
  }
  Arguments arguments;
  if (!sql.At("FROM") || EndsItem(sql.Peek(1))) arguments.push_back(ParseArgument(sql));
  if (has_side || sql.At("FROM")) {
    sql.Expect("FROM");
    arguments.push_back(ParseExpr(sql));
  }
  return arguments;
}

/// position(part IN text)
Arguments ParsePosition(Cursor& sql, UnresolvedCall& call) {
  const Cursor::Nesting nesting(sql);
  Arguments arguments{ParseValueExpr(sql)};
  if (!sql.Accept("IN")) return arguments;
  call.name = "locate";
  arguments.push_back(ParseValueExpr(sql));
  return arguments;
}

/// overlay(text PLACING replacement FROM start [FOR length])
Arguments ParseOverlay(Cursor& sql) {
  Arguments arguments{ParseArgument(sql)};
  if (!sql.Accept("PLACING")) return arguments;
  arguments.push_back(ParseExpr(sql));
  sql.Expect("FROM");
  arguments.push_back(ParseExpr(sql));
  if (sql.Accept("FOR")) arguments.push_back(ParseExpr(sql));
  return arguments;
}

/// The first argument, or all that a function's own syntax separates with keywords.
Arguments ParseLeadingArguments(Cursor& sql, UnresolvedCall& call) {
  if (call.name == "extract" && sql.Peek(1).Is("FROM")) return ParseExtract(sql);
  if (call.name == "substring" || call.name == "substr") return ParseSubstring(sql, call);
  if (call.name == "trim") return ParseTrim(sql, call);
  if (call.name == "position") return ParsePosition(sql, call);
  if (call.name == "overlay") return ParseOverlay(sql);
  if (call.name == "struct") return ParseList(sql, ParseNamedExpr);
  return {ParseArgument(sql)};
}

/// In timestampadd(DAY, 1, t) and its relatives, the first of three arguments is a unit, not a column.
void ReadUnitArgument(UnresolvedCall& call, Arguments& arguments) {
  if (arguments.size() != 3) return;
  const Token name{.kind = TokenKind::kWord, .text = call.name};
  const bool adds = IsAnyOf(name, {"TIMESTAMPADD", "DATEADD", "DATE_ADD"});
  if (!adds && !IsAnyOf(name, {"TIMESTAMPDIFF", "DATEDIFF", "DATE_DIFF", "TIMEDIFF"})) return;
  if (arguments.front()->Is<Literal>()) {
    FailAt(arguments.front()->origin(), kInvalidDatetimeUnit, "Write the unit as a word without quotes, such as DAY.");
  }
  const auto* unit = arguments.front()->As<UnresolvedColumn>();
  if (unit == nullptr || unit->parts.size() != 1) return;
  call.name = adds ? "timestampadd" : "timestampdiff";
  arguments.front() = MakeLiteral(Value::String(unit->parts.front()), arguments.front()->origin());
}

void AcceptNullTreatment(Cursor& sql, UnresolvedCall& call) {
  if (sql.Accept({"IGNORE", "NULLS"})) {
    call.ignore_nulls = true;
  } else if (sql.Accept({"RESPECT", "NULLS"})) {
    call.ignore_nulls = false;
  }
}

Arguments ParseArguments(Cursor& sql, UnresolvedCall& call) {
  sql.Expect("(");
  if (sql.Accept(")")) return {};
  call.distinct = AcceptDistinct(sql);
  Arguments arguments = ParseLeadingArguments(sql, call);
  ParseMoreArguments(sql, arguments);
  AcceptNullTreatment(sql, call);
  sql.Expect(")");
  ReadUnitArgument(call, arguments);
  return arguments;
}

ExprPtr ParseWithinGroup(Cursor& sql) {
  sql.Expect("ORDER");
  sql.Expect("BY");
  UnresolvedWithinGroup clause;
  Arguments keys;
  for (const auto& [key, direction] : ParseList(sql, ParseSortKey)) {
    keys.push_back(key);
    clause.directions.push_back(direction);
  }
  sql.Expect(")");
  return MakeUnresolved(std::move(clause), std::move(keys));
}

}  // namespace

bool AcceptDistinct(Cursor& sql) {
  if (!sql.At("DISTINCT") && !sql.At("ALL")) return false;
  const bool names_column = EndsItem(sql.Peek(1)) || IsAnyOf(sql.Peek(1), {"FROM", "AS", "."});
  return !names_column && sql.Take().Is("DISTINCT");
}

ExprPtr ParseCall(Cursor& sql, const std::vector<std::string>& name, uint32_t begin) {
  UnresolvedCall call{.name = AsciiLower(JoinText(name, "."))};
  Arguments arguments = ParseArguments(sql, call);
  if (sql.Accept({"WITHIN", "GROUP", "("})) arguments.push_back(ParseWithinGroup(sql));
  if (sql.Accept({"FILTER", "("})) {
    sql.Expect("WHERE");
    call.filter = ParseExpr(sql);
    sql.Expect(")");
  }
  AcceptNullTreatment(sql, call);
  ExprPtr expr = MakeUnresolved(std::move(call), std::move(arguments), sql.Since(begin));

  const bool over_is_alias = EndsItem(sql.Peek(1)) || sql.Peek(1).Is("FROM");
  if (over_is_alias || !sql.Accept("OVER")) return expr;
  UnresolvedWindow window{.spec = ParseWindowSpec(sql)};
  return MakeUnresolved(std::move(window), {std::move(expr)}, sql.Since(begin));
}

}  // namespace firesteel::core
