// SHOW and DESCRIBE.
#include "plan/statements.h"
#include "sql/command_grammar.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kJsonNeedsExtended{"DESCRIBE_JSON_NOT_EXTENDED", "0A000", ErrorKind::kParse};
constexpr ErrorClass kColumnAsJson{"UNSUPPORTED_FEATURE.DESC_TABLE_COLUMN_JSON", "0A000", ErrorKind::kParse};
constexpr ErrorClass kColumnOfPartition{"UNSUPPORTED_FEATURE.DESC_TABLE_COLUMN_PARTITION", "0A000", ErrorKind::kParse};
constexpr ErrorClass kTwoDatabases{"SHOW_COLUMNS_WITH_CONFLICT_NAMESPACE", "42K05", ErrorKind::kAnalysis};

/// Whether the next word is a keyword here, rather than all or the start of the name of what is described.
bool NameFollows(const Cursor& sql) { return sql.Peek(1).IsName(); }

bool AcceptExtended(Cursor& sql) { return NameFollows(sql) && (sql.Accept("EXTENDED") || sql.Accept("FORMATTED")); }
bool AcceptFrom(Cursor& sql) { return sql.Accept("FROM") || sql.Accept("IN"); }

PlanPtr ParseDescribeTable(Cursor& sql, uint32_t begin) {
  if (NameFollows(sql)) sql.Accept("TABLE");
  DescribeTable describe{.extended = AcceptExtended(sql)};
  describe.name = ParseNameParts(sql);
  if (sql.At({"PARTITION", "("})) describe.partition = AcceptPartitionValues(sql);
  if (sql.Peek().IsName() && !sql.At({"AS", "JSON"})) describe.column = ParseInnerName(sql);
  describe.as_json = sql.Accept({"AS", "JSON"});
  const Origin origin = sql.Since(begin);
  if (describe.as_json && !describe.extended) FailAt(origin, kJsonNeedsExtended, "AS JSON needs DESCRIBE EXTENDED.");
  if (!describe.column.empty()) {
    if (describe.as_json) FailAt(origin, kColumnAsJson, "A column cannot be described AS JSON.");
    if (!describe.partition.empty()) FailAt(origin, kColumnOfPartition, "Describe a column or a partition, not both.");
  }
  return MakeStatement(sql, begin, std::move(describe));
}

PlanPtr ParseShowTables(Cursor& sql, uint32_t begin) {
  ShowTables show{.views_only = sql.Take().Is("VIEWS")};
  if (AcceptFrom(sql)) show.database = ParseNameParts(sql);
  show.pattern = AcceptPattern(sql);
  return MakeStatement(sql, begin, std::move(show));
}

PlanPtr ParseShowTableDetails(Cursor& sql, uint32_t begin) {
  ShowTableDetails show;
  if (AcceptFrom(sql)) show.database = ParseNameParts(sql);
  sql.Expect("LIKE");
  show.pattern = ParseString(sql);
  show.partition = AcceptPartitionValues(sql);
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
  if (table.size() == 1) {
    name.push_back(table.front());
    return name;
  }
  const std::string& own = table[table.size() - 2];
  if (sql.settings().Get(kCaseSensitive) ? own != name.back() : !EqualsIgnoreCase(own, name.back())) {
    Fail(kTwoDatabases, "The table cannot be in both {} and {}.", QuoteName(own), QuoteName(name.back()));
  }
  return table;
}

ShowOfTable ParseShowOfTable(Cursor& sql) {
  using enum ShowOfTable::Kind;
  if (sql.Accept("COLUMNS")) return {.kind = kColumns, .name = ParseTableInDatabase(sql)};
  if (sql.Accept({"CREATE", "TABLE"})) {
    NameParts name = ParseNameParts(sql);
    return {.kind = sql.Accept({"AS", "SERDE"}) ? kCreateSerdeStatement : kCreateStatement, .name = std::move(name)};
  }
  if (sql.Accept("PARTITIONS")) {
    return {.kind = kPartitions, .name = ParseNameParts(sql), .partition = AcceptPartitionValues(sql)};
  }
  if (IsAnyOf(sql.Peek(), {"PROCEDURES", "GRANT", "ROLES", "LOCKS"})) FailUnsupportedCommand(sql, "SHOW");
  if (!sql.Accept("TBLPROPERTIES")) sql.FailExpecting("what to show, such as TABLES");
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
  if (!is_only_a_name && sql.Accept("FUNCTION")) return ParseDescribeFunction(sql, begin);
  if (is_only_a_name || !AcceptDatabaseWord(sql)) return ParseDescribeTable(sql, begin);
  DescribeDatabase describe{.extended = AcceptExtended(sql)};
  describe.name = ParseNameParts(sql);
  return MakeStatement(sql, begin, std::move(describe));
}

PlanPtr ParseShow(Cursor& sql, uint32_t begin) {
  if (sql.At("TABLES") || sql.At("VIEWS")) return ParseShowTables(sql, begin);
  if (sql.Accept({"TABLE", "EXTENDED"})) return ParseShowTableDetails(sql, begin);
  if (PlanPtr functions = AcceptShowFunctions(sql, begin)) return functions;
  if (const std::optional<ShowNames> names = AcceptShowNames(sql)) return MakeStatement(sql, begin, *names);
  ShowOfTable show = ParseShowOfTable(sql);
  return MakeStatement(sql, begin, std::move(show));
}

}  // namespace firesteel::core
