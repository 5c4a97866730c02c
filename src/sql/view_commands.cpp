// Views, and the cache of tables and views.
#include "plan/sql_functions.h"
#include "plan/statements.h"
#include "plan/view_modes.h"
#include "sql/command_grammar.h"
#include "sql/default_collation.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kTooManyNameParts{"TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS", "428EK", ErrorKind::kParse};
constexpr ErrorClass kFeatureIsOff{"FEATURE_NOT_ENABLED", "56038", ErrorKind::kParse};
constexpr ErrorClass kReplaceIfNotExists{"CREATE_VIEW_WITH_IF_NOT_EXISTS_AND_REPLACE", "42601", ErrorKind::kParse};

/// [(columns)] USING format [OPTIONS (...)]
PlanPtr ParseRead(Cursor& sql) {
  ReadRequest request;
  if (sql.At("(")) request.schema = ParseColumnDefinitions(sql);
  const uint32_t begin = sql.offset();
  sql.Expect("USING");
  request.format = JoinText(ParseNameParts(sql), ".");
  // Options may hold passwords, so the text that errors quote ends before them.
  Origin origin = sql.Since(begin);
  origin.sql = std::make_shared<const std::string>(origin.sql->substr(0, origin.end));
  if (sql.Accept("OPTIONS")) request.options = ParseOptions(sql);
  return MakePlan(UnresolvedRead{.request = std::move(request)}, {}, std::move(origin));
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

/// `(name [COMMENT 'text'], ...)`
template <typename Statement>
void AcceptViewColumns(Cursor& sql, Statement& view) {
  if (!sql.At("(")) return;
  view.columns = ParseListInParentheses(sql, [&](Cursor& /*sql*/) {
    std::string name = ParseName(sql);
    view.column_comments.push_back(sql.Accept("COMMENT") ? std::optional(ParseString(sql)) : std::nullopt);
    return name;
  });
}

bool AcceptViewClause(Cursor& sql, CreatePermanentView& view) {
  if (sql.Accept("COMMENT")) {
    view.comment = ParseString(sql);
  } else if (sql.Accept("TBLPROPERTIES")) {
    std::ranges::move(ParseOptions(sql), std::back_inserter(view.properties));
  } else if (const std::optional<std::string> collation = AcceptDefaultCollation(sql)) {
    view.properties.push_back({std::string(kCollationProperty), *collation});
  } else if (sql.At({"WITH", "SCHEMA"})) {
    if (view.schema_mode.has_value()) FailAt(sql.OriginOf(sql.Peek()), kDuplicateClause, "WITH SCHEMA is given twice.");
    view.schema_mode = AcceptViewSchemaMode(sql);
  } else {
    return false;
  }
  return true;
}

}  // namespace

std::optional<ViewSchemaMode> AcceptViewSchemaMode(Cursor& sql) {
  const uint32_t begin = sql.offset();
  if (!sql.Accept({"WITH", "SCHEMA"})) return std::nullopt;
  if (!sql.settings().Get(kViewSchemaModes)) {
    FailAt(sql.Since(begin), kFeatureIsOff, "WITH SCHEMA needs {}=true.", kViewSchemaModes.key());
  }
  if (sql.Accept("BINDING")) return ViewSchemaMode::kBinding;
  if (sql.Accept("COMPENSATION")) return ViewSchemaMode::kCompensation;
  if (sql.Accept({"TYPE", "EVOLUTION"})) return ViewSchemaMode::kTypeEvolution;
  if (sql.Accept("EVOLUTION")) return ViewSchemaMode::kEvolution;
  sql.FailExpecting("BINDING, COMPENSATION, TYPE EVOLUTION or EVOLUTION");
}

PlanPtr ParseCreateTemporaryView(Cursor& sql, uint32_t begin, bool replace, bool global) {
  CreateView view{.name = ParseTemporaryViewName(sql), .replace = replace, .global = global};
  if (sql.At("USING") || (sql.At("(") && sql.PeekPastGroup().Is("USING"))) {
    const PlanPtr read = ParseRead(sql);
    return MakePlan(std::move(view), {read}, {.sql = read->origin().sql, .begin = begin, .end = read->origin().end});
  }
  AcceptViewColumns(sql, view);
  if (sql.Accept("COMMENT")) ParseString(sql);  // Nothing shows that of a temporary view.
  view.default_collation = AcceptDefaultCollation(sql);
  if (const uint32_t clause = sql.offset(); AcceptViewSchemaMode(sql).has_value()) {
    FailAt(sql.Since(clause), kModeOfTemporaryView, "A temporary view takes no WITH SCHEMA.");
  }
  if (!sql.Accept("AS")) sql.FailExpecting("AS and a query, or USING and a format");
  PlanPtr query = ParseQuery(sql);
  return MakeStatement(sql, begin, std::move(view), {std::move(query)});
}

PlanPtr ParseCreatePermanentView(Cursor& sql, uint32_t begin, bool replace) {
  CreatePermanentView view{.if_exists = replace ? IfExists::kReplace : IfExists::kFail};
  if (sql.Accept({"IF", "NOT", "EXISTS"})) {
    if (replace) FailAt(sql.Since(begin), kReplaceIfNotExists, "Write OR REPLACE or IF NOT EXISTS, not both.");
    view.if_exists = IfExists::kIgnore;
  }
  view.name = ParseNameParts(sql);
  AcceptViewColumns(sql, view);
  while (AcceptViewClause(sql, view)) continue;
  return ParseViewQuery(sql, begin, std::move(view));
}

PlanPtr ParseViewQuery(Cursor& sql, uint32_t begin, CreatePermanentView view) {
  sql.Expect("AS");
  const uint32_t query_begin = sql.offset();
  PlanPtr query = ParseQuery(sql);
  view.query_text = TextSince(sql, query_begin);
  return MakeStatement(sql, begin, std::move(view), {std::move(query)});
}

PlanPtr ParseCache(Cursor& sql, uint32_t begin) {
  CacheTable cache{.lazy = sql.Accept("LAZY")};
  sql.Expect("TABLE");
  cache.name = ParseNameParts(sql);
  if (sql.Accept("OPTIONS")) {
    for (const Option& option : ParseOptions(sql)) {
      if (EqualsIgnoreCase(option.key, "storageLevel")) cache.level = option.value;
    }
  }
  if (AtStatementEnd(sql)) return MakeStatement(sql, begin, std::move(cache));
  if (cache.name.size() > 1) {
    FailAt(sql.Since(begin), kTooManyNameParts, "CACHE TABLE AS makes a temporary view, whose name has one part.");
  }
  sql.Accept("AS");
  PlanPtr query = ParseQuery(sql);
  return MakeStatement(sql, begin, std::move(cache), {std::move(query)});
}

PlanPtr ParseUncache(Cursor& sql, uint32_t begin) {
  sql.Expect("TABLE");
  UncacheTable uncache{.if_exists = sql.Accept({"IF", "EXISTS"})};
  uncache.name = ParseNameParts(sql);
  return MakeStatement(sql, begin, std::move(uncache));
}

PlanPtr ParseRefresh(Cursor& sql, uint32_t begin) {
  if (sql.Peek().kind == TokenKind::kString) {
    RefreshPath refresh{.path = ParseString(sql)};
    return MakeStatement(sql, begin, std::move(refresh));
  }
  if (sql.Accept("FUNCTION")) {
    RefreshFunction refresh{.name = ParseNameParts(sql)};
    return MakeStatement(sql, begin, std::move(refresh));
  }
  if (!sql.Accept("TABLE")) FailUnsupportedCommand(sql, "REFRESH");
  RefreshTable refresh{.name = ParseNameParts(sql)};
  return MakeStatement(sql, begin, std::move(refresh));
}

}  // namespace firesteel::core
