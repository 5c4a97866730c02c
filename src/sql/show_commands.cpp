// SHOW and DESCRIBE.
#include "plan/sql_functions.h"
#include "plan/statements.h"
#include "sql/command_grammar.h"

namespace firesteel::core {
namespace {

/// Whether the next word is a keyword here, rather than all or the start of the name of what is described.
bool NameFollows(const Cursor& sql) { return sql.Peek(1).IsName(); }

bool AcceptExtended(Cursor& sql) { return NameFollows(sql) && (sql.Accept("EXTENDED") || sql.Accept("FORMATTED")); }
bool AcceptFrom(Cursor& sql) { return sql.Accept("FROM") || sql.Accept("IN"); }

PlanPtr ParseDescribeTable(Cursor& sql, uint32_t begin) {
  if (NameFollows(sql)) sql.Accept("TABLE");
  DescribeTable describe{.extended = AcceptExtended(sql)};
  describe.name = ParseNameParts(sql);
  if (sql.At({"PARTITION", "("}) || sql.At({"AS", "JSON"})) FailUnsupportedCommand(sql, "DESCRIBE TABLE ...");
  if (sql.Peek().IsName()) describe.column = ParseNameParts(sql);
  return MakeStatement(sql, begin, std::move(describe));
}

PlanPtr ParseShowTables(Cursor& sql, uint32_t begin) {
  ShowTables show{.views_only = sql.Take().Is("VIEWS")};
  if (AcceptFrom(sql)) show.database = ParseNameParts(sql);
  show.pattern = AcceptPattern(sql);
  return MakeStatement(sql, begin, std::move(show));
}

std::optional<ShowNames> AcceptShowNames(Cursor& sql) {
  using enum ShowNames::Kind;
  if (sql.Accept("CURRENT")) {
    if (!AcceptDatabaseWord(sql)) sql.FailExpecting("SCHEMA");
    return ShowNames{.kind = kCurrentDatabase};
  }
  if (sql.Accept("CATALOGS")) return ShowNames{.kind = kCatalogs, .pattern = AcceptPattern(sql)};
  if (!sql.Accept("DATABASES") && !sql.Accept("SCHEMAS") && !sql.Accept("NAMESPACES")) return std::nullopt;
  if (AcceptFrom(sql)) sql.Expect("SPARK_CATALOG");
  return ShowNames{.kind = kDatabases, .pattern = AcceptPattern(sql)};
}

NameParts ParseTableInDatabase(Cursor& sql) {
  if (!AcceptFrom(sql)) sql.FailExpecting("FROM or IN");
  NameParts table = ParseNameParts(sql);
  if (!AcceptFrom(sql)) return table;
  NameParts name = ParseNameParts(sql);
  if (table.size() > 1) return table;
  name.push_back(table.front());
  return name;
}

ShowOfTable ParseShowOfTable(Cursor& sql) {
  using enum ShowOfTable::Kind;
  if (sql.Accept("COLUMNS")) return {.kind = kColumns, .name = ParseTableInDatabase(sql)};
  if (sql.Accept({"CREATE", "TABLE"})) return {.kind = kCreateStatement, .name = ParseNameParts(sql)};
  if (sql.Accept("PARTITIONS")) {
    return {.kind = kPartitions, .name = ParseNameParts(sql), .partition = AcceptPartitionSpec(sql)};
  }
  if (!sql.Accept("TBLPROPERTIES")) FailUnsupportedCommand(sql, "SHOW");
  ShowOfTable show{.kind = kProperties, .name = ParseNameParts(sql)};
  if (sql.Accept("(")) {
    show.property = ParseOptionKey(sql);
    sql.Expect(")");
  }
  return show;
}

}  // namespace

PlanPtr ParseDescribe(Cursor& sql, uint32_t begin) {
  const bool is_only_a_name = EndsItem(sql.Peek(1)) || sql.Peek(1).Is(".");
  if (!is_only_a_name && (sql.Accept("QUERY") || IsAnyOf(sql.Peek(), {"SELECT", "WITH", "VALUES", "FROM", "("}))) {
    PlanPtr query = ParseQuery(sql);
    return MakeStatement(sql, begin, Describe{}, {std::move(query)});
  }
  if (!is_only_a_name && sql.Accept("FUNCTION")) {
    AcceptExtended(sql);
    DescribeFunction function{.name = ParseNameParts(sql)};
    return MakeStatement(sql, begin, std::move(function));
  }
  if (is_only_a_name || !AcceptDatabaseWord(sql)) return ParseDescribeTable(sql, begin);
  DescribeDatabase describe{.extended = AcceptExtended(sql)};
  describe.name = ParseNameParts(sql);
  return MakeStatement(sql, begin, std::move(describe));
}

PlanPtr ParseShow(Cursor& sql, uint32_t begin) {
  if (sql.At("TABLES") || sql.At("VIEWS")) return ParseShowTables(sql, begin);
  if (PlanPtr functions = AcceptShowFunctions(sql, begin)) return functions;
  if (const std::optional<ShowNames> names = AcceptShowNames(sql)) return MakeStatement(sql, begin, *names);
  ShowOfTable show = ParseShowOfTable(sql);
  return MakeStatement(sql, begin, std::move(show));
}

}  // namespace firesteel::core
