#include <array>
#include <unordered_set>
#include <utility>

#include "formats/calendar.h"
#include "formats/time_zone.h"
#include "formats/type_strings.h"
#include "plan/expr_nodes.h"
#include "plan/statements.h"
#include "sql/command_grammar.h"

namespace firesteel::core {
namespace {

std::string ParseOptionValue(Cursor& sql) {
  if (EndsItem(sql.Peek(1))) {
    if (sql.Peek().kind == TokenKind::kNumber) return std::string(sql.Take().text);
    if (sql.At("TRUE") || sql.At("FALSE")) return AsciiLower(sql.Take().text);
  }
  const uint32_t begin = sql.offset();
  ExprPtr written = ParseExpr(sql);
  const auto* literal = written->As<Literal>();
  if (literal == nullptr || !literal->value.type().Is(TypeId::kString)) {
    written = MakeUnresolved(UnresolvedCast{.type = TypeId::kString}, {written}, written->origin());
  }
  const bool is_name = written->children().size() == 1 && written->child()->Is<UnresolvedColumn>();
  const std::optional<Value> value = is_name ? std::nullopt : EvaluateWhileParsing(sql, written);
  if (!value.has_value() || value->is_null()) {
    FailAt(sql.Since(begin), kParseSyntaxError, "An option's value is a string, a number or another constant.");
  }
  return value->AsString();
}

bool AcceptTemporary(Cursor& sql) { return sql.Accept("TEMPORARY") || sql.Accept("TEMP"); }

/// An older way to write CREATE TEMPORARY VIEW ... USING.
PlanPtr ParseCreateTemporaryTable(Cursor& sql, uint32_t begin) {
  PlanPtr create = ParseCreateTemporaryView(sql, begin, /*replace=*/false, /*global=*/false);
  if (create->input()->Is<UnresolvedRead>()) return create;
  FailAt(sql.Since(begin), kParseSyntaxError, "A temporary table takes no query. Use CREATE TEMPORARY VIEW.");
}

PlanPtr ParseCreate(Cursor& sql, uint32_t begin) {
  if (AcceptDatabaseWord(sql)) return ParseCreateDatabase(sql, begin);
  const bool replace = sql.Accept({"OR", "REPLACE"});
  const bool global = sql.Accept("GLOBAL");
  if (AcceptTemporary(sql)) {
    if (!global && sql.Accept("FUNCTION")) return ParseCreateFunction(sql, begin, replace, /*temporary=*/true);
    if (!global && !replace && sql.Accept("TABLE")) return ParseCreateTemporaryTable(sql, begin);
    if (!sql.Accept("VIEW")) FailUnsupportedCommand(sql, "CREATE TEMPORARY", "Use CREATE TEMPORARY VIEW.");
    return ParseCreateTemporaryView(sql, begin, replace, global);
  }
  if (global) sql.FailExpecting("TEMPORARY");
  if (sql.Accept("FUNCTION")) return ParseCreateFunction(sql, begin, replace, /*temporary=*/false);
  if (sql.Accept("VIEW")) return ParseCreatePermanentView(sql, begin, replace);
  const bool is_external = sql.Accept({"EXTERNAL", "TABLE"});
  if (!is_external && !sql.Accept("TABLE")) FailUnsupportedCommand(sql, "CREATE");
  return ParseCreateTable(sql, begin,
                          {.if_exists = replace ? IfExists::kReplace : IfExists::kFail, .needs_location = is_external});
}

PlanPtr ParseReplace(Cursor& sql, uint32_t begin) {
  sql.Expect("TABLE");
  return ParseCreateTable(sql, begin, {.if_exists = IfExists::kReplace, .must_exist = true});
}

/// `[IF EXISTS] name`
template <typename Drop>
PlanPtr ParseDropped(Cursor& sql, uint32_t begin) {
  const bool if_exists = sql.Accept({"IF", "EXISTS"});
  NameParts name = ParseNameParts(sql);
  return MakeStatement(sql, begin, Drop{std::move(name), if_exists});
}

PlanPtr ParseDrop(Cursor& sql, uint32_t begin) {
  if (AcceptDatabaseWord(sql)) return ParseDropDatabase(sql, begin);
  if (sql.Accept("VIEW")) return ParseDropped<DropView>(sql, begin);
  const bool temporary = AcceptTemporary(sql);
  if (sql.Accept("FUNCTION")) return ParseDropFunction(sql, begin, temporary);
  if (temporary) {
    if (!AcceptVariableWord(sql)) FailUnsupportedCommand(sql, "DROP TEMPORARY");
    return ParseDropped<DropVariable>(sql, begin);
  }
  if (sql.At("VARIABLE") || sql.At("VAR")) sql.FailExpecting("TEMPORARY");
  if (!sql.Accept("TABLE")) FailUnsupportedCommand(sql, "DROP");
  PlanPtr drop = ParseDropped<DropTable>(sql, begin);
  sql.Accept("PURGE");
  return drop;
}

PlanPtr ParseClear(Cursor& sql, uint32_t begin) {
  sql.Expect("CACHE");
  return MakeStatement(sql, begin, ClearTheCache{});
}

/// The text, as it was written, up to `stop` or the end of the statement. Backticks around it are removed.
std::string ParseRawText(Cursor& sql, std::string_view stop) {
  const auto at_stop = [&](const Token& token) { return token.kind == TokenKind::kEnd || IsAnyOf(token, {stop, ";"}); };
  if (sql.Peek().kind == TokenKind::kQuotedName && at_stop(sql.Peek(1))) return ParseName(sql);
  const uint32_t begin = sql.offset();
  while (!at_stop(sql.Peek())) sql.Take();
  return TextSince(sql, begin);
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

/// The id of the zone that is an interval literal ahead of UTC.
std::string ParseZoneOffset(Cursor& sql) {
  constexpr ErrorClass kBadOffset{"INVALID_INTERVAL_FORMAT.TIMEZONE_INTERVAL_OUT_OF_RANGE", "22006", ErrorKind::kParse};
  const ExprPtr literal = AcceptLiteral(sql);
  if (literal == nullptr) sql.FailExpecting("an interval, such as INTERVAL 2 HOURS");
  const Value& value = literal->As<Literal>()->value;
  CalendarInterval offset{.months = 1};
  if (value.type().Is(TypeId::kDayTimeInterval)) offset = {.microseconds = value.AsInt64()};
  if (value.type().Is(TypeId::kCalendarInterval)) offset = CalendarInterval::Unpack(value.AsInt128());
  constexpr int64_t kLongest = 18 * kMicrosPerHour;
  if (offset.months != 0 || offset.days != 0 || offset.microseconds < -kLongest || offset.microseconds > kLongest ||
      offset.microseconds % kMicrosPerSecond != 0) {
    FailAt(literal->origin(), kBadOffset, "The offset of a time zone is whole seconds, and at most 18 hours.");
  }
  return TimeZone::FixedOffset(static_cast<int32_t>(offset.microseconds / kMicrosPerSecond)).id();
}

std::string ParseZoneId(Cursor& sql) {
  if (sql.Accept("LOCAL")) return SystemTimeZoneId();
  return sql.At("INTERVAL") ? ParseZoneOffset(sql) : ParseString(sql);
}

PlanPtr ParseSetTimeZone(Cursor& sql, uint32_t begin) {
  SetSetting setting{.key = std::string(kSessionTimeZone.key()), .value = ParseZoneId(sql)};
  return MakePlan(std::move(setting), {}, sql.Since(begin));
}

PlanPtr ParseSet(Cursor& sql, uint32_t begin) {
  if (AtStatementEnd(sql)) return MakePlan(ShowSettings{}, {}, sql.Since(begin));
  if (sql.Accept({"TIME", "ZONE"})) return ParseSetTimeZone(sql, begin);
  if (sql.At({"-", "V"})) sql.FailUnsupported("SET -v");
  if (AcceptVariableWord(sql)) return ParseSetVariables(sql, begin);
  if (sql.At("CATALOG") && (sql.Peek(1).IsName() || sql.Peek(1).kind == TokenKind::kString)) {
    sql.Take();
    const UseCatalog use{.name = sql.Peek().IsName() ? ParseName(sql) : ParseString(sql)};
    return MakeStatement(sql, begin, use);
  }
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

struct CommandRule {
  std::string_view first_word;
  PlanPtr (*parse)(Cursor& sql, uint32_t begin);
};

constexpr auto kCommands = std::to_array<CommandRule>({
    {"ALTER", ParseAlter},       {"ANALYZE", ParseAnalyze}, {"CACHE", ParseCache},     {"CLEAR", ParseClear},
    {"COMMENT", ParseComment},   {"CREATE", ParseCreate},   {"DECLARE", ParseDeclare}, {"DESC", ParseDescribe},
    {"DESCRIBE", ParseDescribe}, {"DROP", ParseDrop},       {"EXECUTE", ParseExecute}, {"EXPLAIN", ParseExplain},
    {"INSERT", ParseInsert},     {"MSCK", ParseRepair},     {"REFRESH", ParseRefresh}, {"REPAIR", ParseRepair},
    {"REPLACE", ParseReplace},   {"RESET", ParseReset},     {"SET", ParseSet},         {"SHOW", ParseShow},
    {"TRUNCATE", ParseTruncate}, {"UNCACHE", ParseUncache}, {"USE", ParseUse},         {"BEGIN", ParseSqlScript},
    {"LOAD", ParseLoad},
});

}  // namespace

bool AtStatementEnd(const Cursor& sql) { return sql.Peek().kind == TokenKind::kEnd || sql.Peek().Is(";"); }

void FailUnsupportedCommand(const Cursor& sql, std::string_view words, std::string_view alternative) {
  if (sql.Peek().kind != TokenKind::kWord) sql.FailExpecting("a keyword");
  sql.FailUnsupported(Format("{} {}", words, AsciiUpper(sql.Peek().text)), alternative);
}

std::string TextSince(const Cursor& sql, uint32_t begin) {
  return std::string(sql.text().substr(begin, sql.Since(begin).end - begin));
}

std::string ParseOptionKey(Cursor& sql) {
  return sql.Peek().IsName() ? JoinText(ParseNameParts(sql), ".") : ParseOneString(sql);
}

std::vector<Option> ParseOptions(Cursor& sql) {
  std::unordered_set<std::string> keys;
  return ParseListInParentheses(sql, [&](Cursor& /*sql*/) {
    const uint32_t begin = sql.offset();
    std::string key = ParseOptionKey(sql);
    if (!keys.insert(key).second) {
      FailAt(sql.Since(begin), kDuplicateKey, "The option {} is given twice.", QuoteName(key));
    }
    sql.Accept("=");
    return Option{.key = std::move(key), .value = ParseOptionValue(sql)};
  });
}

bool AtText(const Cursor& sql) { return sql.Peek().kind == TokenKind::kString || AtParameter(sql); }

std::optional<std::string> AcceptPattern(Cursor& sql) {
  if (!sql.Accept("LIKE") && !AtText(sql)) return std::nullopt;
  return ParseString(sql);
}

PlanPtr ParseCommandOrQuery(Cursor& sql) {
  const uint32_t begin = sql.offset();
  for (const CommandRule& command : kCommands) {
    if (sql.Accept(command.first_word)) return command.parse(sql, begin);
  }
  if (PlanPtr insert = AcceptLaterInsert(sql)) return insert;
  if (IsAnyOf(sql.Peek(), {"DELETE", "MERGE", "UPDATE"})) {
    FailAt(sql.OriginOf(sql.Peek()), kUnsupportedTableOperation, "Tables do not take {}. Use INSERT OVERWRITE.",
           AsciiUpper(sql.Peek().text));
  }
  if (IsAnyOf(sql.Peek(), {"ADD", "CALL", "LIST"})) {
    sql.FailUnsupported(Format("{} statements", AsciiUpper(sql.Peek().text)));
  }
  return ParseQuery(sql);
}

}  // namespace firesteel::core
