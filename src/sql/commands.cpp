#include <unordered_set>
#include <utility>

#include "plan/statements.h"
#include "sql/grammar.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kTooManyNameParts{"TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS", "428EK", ErrorKind::kParse};
constexpr ErrorClass kDuplicateKey{"DUPLICATE_KEY", "23505", ErrorKind::kParse};
constexpr ErrorClass kInvalidSetSyntax{"INVALID_SET_SYNTAX", "42000", ErrorKind::kParse};

bool AtStatementEnd(const Cursor& sql) { return sql.Peek().kind == TokenKind::kEnd || sql.Peek().Is(";"); }

/// Names the statement by the words read so far and the next one.
[[noreturn]] void FailUnsupportedCommand(const Cursor& sql, std::string_view words, std::string_view alternative = {}) {
  if (sql.Peek().kind != TokenKind::kWord) sql.FailExpecting("a keyword");
  sql.FailUnsupported(Format("{} {}", words, AsciiUpper(sql.Peek().text)), alternative);
}

std::string ParseOptionValue(Cursor& sql) {
  if (sql.Peek().kind == TokenKind::kString) return ParseString(sql);
  if (sql.At("TRUE") || sql.At("FALSE")) return AsciiLower(sql.Take().text);
  if (sql.Peek().kind != TokenKind::kNumber) sql.FailExpecting("the option's value: a string, a number or a boolean");
  return std::string(sql.Take().text);
}

std::vector<Option> ParseOptions(Cursor& sql) {
  std::unordered_set<std::string> keys;
  return ParseListInParentheses(sql, [&](Cursor& /*sql*/) {
    const uint32_t begin = sql.offset();
    std::string key = sql.Peek().IsName() ? JoinText(ParseNameParts(sql), ".") : ParseOneString(sql);
    if (!keys.insert(key).second) {
      FailAt(sql.Since(begin), kDuplicateKey, "The option {} is given twice.", QuoteName(key));
    }
    sql.Accept("=");
    return Option{.key = std::move(key), .value = ParseOptionValue(sql)};
  });
}

/// [(columns)] USING format [OPTIONS (...)]
PlanPtr ParseRead(Cursor& sql) {
  ReadRequest request;
  if (sql.At("(")) request.schema = ParseColumnDefinitions(sql);
  const uint32_t begin = sql.offset();
  sql.Expect("USING");
  request.format = JoinText(ParseNameParts(sql), ".");
  if (sql.Accept("OPTIONS")) request.options = ParseOptions(sql);
  return MakePlan(UnresolvedRead{.request = std::move(request)}, {}, sql.Since(begin));
}

std::string ParseViewColumn(Cursor& sql) {
  std::string name = ParseName(sql);
  if (sql.At("COMMENT")) sql.FailUnsupported("comments on the columns of a view");
  return name;
}

std::string ParseTemporaryViewName(Cursor& sql) {
  if (sql.At({"IF", "NOT", "EXISTS"}))
    sql.FailExpecting("a name: a temporary view takes OR REPLACE, not IF NOT EXISTS");
  const uint32_t begin = sql.offset();
  std::vector<std::string> parts = ParseNameParts(sql);
  if (parts.size() > 1) {
    FailAt(sql.Since(begin), kTooManyNameParts, "A temporary view belongs to no database, so its name has one part.");
  }
  return std::move(parts.front());
}

PlanPtr ParseCreate(Cursor& sql, uint32_t begin) {
  CreateView view{.replace = sql.Accept({"OR", "REPLACE"}), .global = sql.Accept("GLOBAL")};
  if (!sql.Accept("TEMPORARY") && !sql.Accept("TEMP")) {
    FailUnsupportedCommand(sql, "CREATE", "CREATE TEMPORARY VIEW names a query or a set of files.");
  }
  if (!sql.Accept("VIEW")) FailUnsupportedCommand(sql, "CREATE TEMPORARY", "Use CREATE TEMPORARY VIEW.");
  view.name = ParseTemporaryViewName(sql);

  PlanPtr query;
  if (sql.At("USING") || (sql.At("(") && sql.PeekPastGroup().Is("USING"))) {
    query = ParseRead(sql);
  } else {
    if (sql.At("(")) view.columns = ParseListInParentheses(sql, ParseViewColumn);
    if (sql.Accept("COMMENT")) ParseString(sql);  // Only DESCRIBE EXTENDED would show it.
    if (!sql.Accept("AS")) sql.FailExpecting("AS and a query, or USING and a format");
    query = ParseQuery(sql);
  }
  return MakePlan(std::move(view), {std::move(query)}, sql.Since(begin));
}

PlanPtr ParseDrop(Cursor& sql, uint32_t begin) {
  if (!sql.Accept("VIEW")) FailUnsupportedCommand(sql, "DROP", "DROP VIEW removes a temporary view.");
  DropView drop{.if_exists = sql.Accept({"IF", "EXISTS"})};
  drop.parts = ParseNameParts(sql);
  return MakePlan(std::move(drop), {}, sql.Since(begin));
}

/// The text, as it was written, up to `stop` or the end of the statement. Backticks around it are removed.
std::string ParseRawText(Cursor& sql, std::string_view stop) {
  const auto at_stop = [&](const Token& token) { return token.kind == TokenKind::kEnd || IsAnyOf(token, {stop, ";"}); };
  if (sql.Peek().kind == TokenKind::kQuotedName && at_stop(sql.Peek(1))) return ParseName(sql);
  const uint32_t begin = sql.offset();
  while (!at_stop(sql.Peek())) sql.Take();
  return std::string(sql.text().substr(begin, sql.Since(begin).end - begin));
}

std::string ParseSettingKey(Cursor& sql) {
  const Token first = sql.Peek();
  std::string key = ParseRawText(sql, "=");
  const bool has_space = first.kind != TokenKind::kQuotedName && key.find_first_of(" \t\r\n") != std::string::npos;
  if (key.empty() || has_space) {
    FailAt(sql.Since(first.begin), kInvalidSetSyntax,
           "Write SET, SET key or SET key=value. A key with spaces in it needs backticks.");
  }
  return key;
}

PlanPtr ParseSetTimeZone(Cursor& sql, uint32_t begin) {
  constexpr std::string_view kKey = "spark.sql.session.timeZone";
  if (sql.At("LOCAL") || sql.At("INTERVAL")) {
    FailUnsupportedCommand(sql, "SET TIME ZONE", "Give a name or an offset, such as 'Europe/Paris' or '+01:00'.");
  }
  SetSetting setting{.key = std::string(kKey), .value = ParseString(sql)};
  return MakePlan(std::move(setting), {}, sql.Since(begin));
}

PlanPtr ParseSet(Cursor& sql, uint32_t begin) {
  if (AtStatementEnd(sql)) return MakePlan(ShowSettings{}, {}, sql.Since(begin));
  if (sql.Accept({"TIME", "ZONE"})) return ParseSetTimeZone(sql, begin);
  if (sql.At({"-", "V"})) sql.FailUnsupported("SET -v");
  if (IsAnyOf(sql.Peek(), {"VAR", "VARIABLE", "CATALOG"}) && sql.Peek(1).IsName()) FailUnsupportedCommand(sql, "SET");
  std::string key = ParseSettingKey(sql);
  if (!sql.Accept("=")) return MakePlan(ShowSettings{.key = std::move(key)}, {}, sql.Since(begin));
  SetSetting setting{.key = std::move(key), .value = ParseRawText(sql, ";")};
  return MakePlan(std::move(setting), {}, sql.Since(begin));
}

PlanPtr ParseReset(Cursor& sql, uint32_t begin) {
  ResetSettings reset;
  if (!AtStatementEnd(sql)) reset.key = ParseSettingKey(sql);
  return MakePlan(std::move(reset), {}, sql.Since(begin));
}

Explain::Mode ParseExplainMode(Cursor& sql) {
  if (sql.Accept("EXTENDED")) return Explain::Mode::kExtended;
  if (sql.Accept("FORMATTED")) return Explain::Mode::kFormatted;
  if (sql.Accept("ANALYZE")) return Explain::Mode::kAnalyze;
  if (sql.At("CODEGEN") || sql.At("COST") || sql.At("LOGICAL")) FailUnsupportedCommand(sql, "EXPLAIN");
  return Explain::Mode::kSimple;
}

PlanPtr ParseExplain(Cursor& sql, uint32_t begin) {
  const Cursor::Nesting nesting(sql);
  const Explain explain{.mode = ParseExplainMode(sql)};
  PlanPtr statement = ParseCommandOrQuery(sql);
  return MakePlan(explain, {std::move(statement)}, sql.Since(begin));
}

PlanPtr ParseDescribed(Cursor& sql) {
  const bool is_last_word = EndsItem(sql.Peek(1)) || sql.Peek(1).Is(".");
  if (is_last_word) return ParseTableName(sql);
  if (sql.Accept("QUERY") || IsAnyOf(sql.Peek(), {"SELECT", "WITH", "VALUES", "FROM", "("})) return ParseQuery(sql);
  sql.Accept("TABLE");
  if (sql.Peek(1).IsName() &&
      IsAnyOf(sql.Peek(), {"EXTENDED", "FORMATTED", "FUNCTION", "DATABASE", "SCHEMA", "NAMESPACE"})) {
    FailUnsupportedCommand(sql, "DESCRIBE");
  }
  return ParseTableName(sql);
}

PlanPtr ParseDescribe(Cursor& sql, uint32_t begin) {
  PlanPtr described = ParseDescribed(sql);
  return MakePlan(Describe{}, {std::move(described)}, sql.Since(begin));
}

PlanPtr ParseShow(Cursor& sql, uint32_t begin) {
  if (!sql.At("TABLES") && !sql.At("VIEWS")) FailUnsupportedCommand(sql, "SHOW", "It has SHOW TABLES and SHOW VIEWS.");
  ShowTables show{.views_only = sql.Take().Is("VIEWS")};
  if (sql.Accept("FROM") || sql.Accept("IN")) show.database = ParseNameParts(sql);
  if (sql.Accept("LIKE") || sql.Peek().kind == TokenKind::kString) show.pattern = ParseString(sql);
  return MakePlan(std::move(show), {}, sql.Since(begin));
}

}  // namespace

PlanPtr ParseCommandOrQuery(Cursor& sql) {
  const uint32_t begin = sql.offset();
  if (sql.Accept("CREATE")) return ParseCreate(sql, begin);
  if (sql.Accept("DROP")) return ParseDrop(sql, begin);
  if (sql.Accept("SET")) return ParseSet(sql, begin);
  if (sql.Accept("RESET")) return ParseReset(sql, begin);
  if (sql.Accept("EXPLAIN")) return ParseExplain(sql, begin);
  if (sql.Accept("DESCRIBE") || sql.Accept("DESC")) return ParseDescribe(sql, begin);
  if (sql.Accept("SHOW")) return ParseShow(sql, begin);
  if (IsAnyOf(sql.Peek(), {"ADD",     "ALTER",  "ANALYZE", "BEGIN",    "CACHE",   "CALL",   "CLEAR", "COMMENT",
                           "DECLARE", "DELETE", "EXECUTE", "INSERT",   "LIST",    "LOAD",   "MERGE", "MSCK",
                           "REFRESH", "REPAIR", "REPLACE", "TRUNCATE", "UNCACHE", "UPDATE", "USE"})) {
    sql.FailUnsupported(Format("{} statements", AsciiUpper(sql.Peek().text)));
  }
  return ParseQuery(sql);
}

}  // namespace firesteel::core
