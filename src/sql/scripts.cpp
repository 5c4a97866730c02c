#include "formats/option_map.h"
#include "sql/hive_storage.h"
#include "sql/query_grammar.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kQuantifier{"UNSUPPORTED_FEATURE.TRANSFORM_DISTINCT_ALL", "0A000", ErrorKind::kParse};
constexpr ErrorClass kSerde{"UNSUPPORTED_FEATURE.TRANSFORM_NON_HIVE", "0A000", ErrorKind::kParse};

/// transform() is also a function.
bool AtTransform(Cursor& sql) {
  return sql.At({"SELECT", "TRANSFORM", "("}) && IsAnyOf(sql.PeekPastGroup(2), {"USING", "ROW", "RECORDWRITER"});
}

std::vector<ExprPtr> ParseInputs(Cursor& sql) {
  const Token first = sql.Peek();
  if (AcceptDistinct(sql) || sql.offset() != first.begin) {
    FailAt(sql.OriginOf(first), kQuantifier, "TRANSFORM takes neither DISTINCT nor ALL.");
  }
  return ParseList(sql, ParseExpr);
}

/// As in Spark, nested values are JSON and nothing is escaped, whatever the format says.
ScriptRowFormat ParseDelimited(Cursor& sql) {
  const OptionMap options(ParseDelimiters(sql));
  const ScriptRowFormat usual;
  return {.separator = options.Find("field.delim").value_or(usual.separator),
          .null_text = options.Find("serialization.null.format").value_or(usual.null_text)};
}

ScriptRowFormat ParseRowFormat(Cursor& sql) {
  ScriptRowFormat format;
  if (sql.Accept({"ROW", "FORMAT"})) {
    if (sql.At("SERDE")) FailAt(sql.OriginOf(sql.Peek()), kSerde, "A SERDE is a Java class. Use ROW FORMAT DELIMITED.");
    sql.Expect("DELIMITED");
    format = ParseDelimited(sql);
  }
  if (IsAnyOf(sql.Peek(), {"RECORDWRITER", "RECORDREADER"})) {
    FailAt(sql.OriginOf(sql.Peek()), kNotAllowed, "Records cannot be written or read by a Java class.");
  }
  return format;
}

Field ParseOutputColumn(Cursor& sql) {
  Field column{.name = ParseName(sql), .type = TypeId::kString};
  const bool has_type = sql.Peek(1).Is("<") || (AtBareTableAlias(sql) && !IsAnyOf(sql.Peek(), {"ROW", "RECORDREADER"}));
  if (has_type) column.type = ParseType(sql);
  return column;
}

Schema ParseOutputColumns(Cursor& sql) {
  if (!sql.Accept("AS")) return {{"key", TypeId::kString}, {"value", TypeId::kString}};
  return sql.At("(") ? ParseListInParentheses(sql, ParseOutputColumn) : ParseList(sql, ParseOutputColumn);
}

}  // namespace

std::optional<UnresolvedScript> AcceptScript(Cursor& sql, std::vector<ExprPtr>& items) {
  const bool in_parentheses = AtTransform(sql) && sql.Accept({"SELECT", "TRANSFORM", "("});
  if (!in_parentheses && !sql.Accept("MAP") && !sql.Accept("REDUCE")) return std::nullopt;
  items = ParseInputs(sql);
  if (in_parentheses) sql.Expect(")");
  UnresolvedScript script{.input_format = ParseRowFormat(sql)};
  sql.Expect("USING");
  script.command = ParseString(sql);
  script.columns = ParseOutputColumns(sql);
  script.output_format = ParseRowFormat(sql);
  return script;
}

}  // namespace firesteel::core
