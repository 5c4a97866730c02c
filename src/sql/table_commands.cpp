#include <algorithm>

#include "formats/type_strings.h"
#include "sql/command_grammar.h"
#include "sql/default_collation.h"
#include "sql/hive_storage.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kRepeatedDescriptor{"CREATE_TABLE_COLUMN_DESCRIPTOR_DUPLICATE", "42710", ErrorKind::kParse};
constexpr ErrorClass kReservedProperty{"UNSUPPORTED_FEATURE.SET_TABLE_PROPERTY", "0A000", ErrorKind::kParse};
constexpr ErrorClass kNotNoScan{"INVALID_SQL_SYNTAX.ANALYZE_TABLE_UNEXPECTED_NOSCAN", "42000", ErrorKind::kParse};

std::vector<Option> ParseTableProperties(Cursor& sql) {
  const uint32_t begin = sql.offset();
  std::vector<Option> properties = ParseOptions(sql);
  for (const auto& [key, value] : properties) {
    if (key == "provider" || key == "location" || key == "owner" || key == "external") {
      FailAt(sql.Since(begin), kReservedProperty, "{} is a reserved property. Use the clause for it.", QuoteName(key));
    }
  }
  return properties;
}

std::string ParseDefault(Cursor& sql) {
  const uint32_t begin = sql.offset();
  ParseExpr(sql);
  return TextSince(sql, begin);
}

void ParseColumnType(Cursor& sql, ColumnDefinition& column) {
  const uint32_t begin = sql.offset();
  column.field.type = ParseType(sql);
  column.written_type = TextSince(sql, begin);
}

ColumnDefinition ParseColumn(Cursor& sql) {
  ColumnDefinition column;
  column.field.name = ParseName(sql);
  ParseColumnType(sql, column);
  while (true) {
    if ((sql.At("NOT") && !column.field.nullable) || (sql.At("COMMENT") && column.comment.has_value()) ||
        (sql.At("DEFAULT") && column.default_sql.has_value())) {
      FailAt(sql.OriginOf(sql.Peek()), kRepeatedDescriptor, "{} has this already.", QuoteName(column.field.name));
    }
    if (sql.Accept({"NOT", "NULL"})) {
      column.field.nullable = false;
    } else if (sql.Accept("COMMENT")) {
      column.comment = ParseString(sql);
    } else if (sql.Accept("DEFAULT")) {
      column.default_sql = ParseDefault(sql);
    } else if (IsAnyOf(sql.Peek(), {"GENERATED", "PRIMARY", "UNIQUE", "CHECK", "REFERENCES", "CONSTRAINT"})) {
      sql.FailUnsupported("generated columns and constraints");
    } else {
      return column;
    }
  }
}

int64_t ParseBucketCount(Cursor& sql) {
  const Value count = sql.Peek().kind == TokenKind::kNumber ? NumberLiteral(sql.Peek().text) : Value();
  if (!count.type().Is(TypeId::kInt)) sql.FailExpecting("the number of buckets");
  sql.Take();
  return count.AsInt64();
}

/// Hive's form gives a type too, and so adds the column.
void ParsePartitioning(Cursor& sql, CreateTable& table) {
  if (table.layout.bucket_columns.empty() && sql.Accept({"BUCKET", "("})) {
    table.layout.bucket_count = ParseBucketCount(sql);
    sql.Expect(",");
    table.layout.bucket_columns = ParseList(sql, ParseName);
    return sql.Expect(")");
  }
  if (sql.Peek(1).Is("(")) sql.FailUnsupported("partitioning by an expression", "Compute it in a column of its own.");
  table.partition_columns.push_back(EndsItem(sql.Peek(1)) ? ParseName(sql)
                                                          : table.columns.emplace_back(ParseColumn(sql)).field.name);
}

std::string ParseSortColumn(Cursor& sql) {
  std::string name = ParseName(sql);
  sql.Accept("ASC");
  return name;
}

void ParseBuckets(Cursor& sql, TableLayout& layout) {
  layout.bucket_columns = ParseListInParentheses(sql, ParseName);
  if (sql.Accept({"SORTED", "BY"})) layout.sort_columns = ParseListInParentheses(sql, ParseSortColumn);
  sql.Expect("INTO");
  layout.bucket_count = ParseBucketCount(sql);
  sql.Expect("BUCKETS");
}

bool AcceptTableClause(Cursor& sql, CreateTable& table) {
  if (sql.Accept("USING")) {
    table.format = JoinText(ParseNameParts(sql), ".");
  } else if (sql.Accept("OPTIONS")) {
    table.options = ParseOptions(sql);
  } else if (sql.Accept({"PARTITIONED", "BY"})) {
    sql.Expect("(");
    do {
      ParsePartitioning(sql, table);
    } while (sql.Accept(","));
    sql.Expect(")");
  } else if (sql.Accept({"CLUSTERED", "BY"})) {
    ParseBuckets(sql, table.layout);
  } else if (sql.Accept({"CLUSTER", "BY"})) {
    table.layout.cluster_columns = ParseListInParentheses(sql, ParseName);
  } else if (sql.Accept("LOCATION")) {
    table.location = ParseString(sql);
  } else if (sql.Accept("COMMENT")) {
    table.comment = ParseString(sql);
  } else if (sql.Accept("TBLPROPERTIES")) {
    std::ranges::move(ParseTableProperties(sql), std::back_inserter(table.properties));
  } else if (const std::optional<std::string> collation = AcceptDefaultCollation(sql)) {
    table.properties.push_back({std::string(kCollationProperty), *collation});
  } else {
    return false;
  }
  return true;
}

void ParseTableClauses(Cursor& sql, CreateTable& table) {
  std::vector<std::string> seen;
  std::vector<Option> hive_options;
  const uint32_t begin = sql.offset();
  for (Token first = sql.Peek(); AcceptTableClause(sql, table) || AcceptHiveStorage(sql, hive_options);
       first = sql.Peek()) {
    const std::string word = AsciiUpper(first.text);
    if (std::ranges::contains(seen, word)) FailAt(sql.Since(first.begin), kDuplicateClause, "{} is given twice.", word);
    seen.push_back(word);
  }
  if (!hive_options.empty()) UseHiveStorage(sql.Since(begin), hive_options, table.format, table.options);
}

ColumnDefinition ParseAddedColumn(Cursor& sql) {
  ColumnDefinition column = ParseColumn(sql);
  if (sql.At("FIRST") || sql.At("AFTER")) {
    FailAt(sql.OriginOf(sql.Peek()), kUnsupportedTableOperation, "New columns always follow the others.");
  }
  return column;
}

PlanPtr ParseAddColumns(Cursor& sql, uint32_t begin, const NameParts& table) {
  if (!sql.Accept("COLUMN") && !sql.Accept("COLUMNS")) FailUnsupportedCommand(sql, "ALTER TABLE ADD");
  AddColumns add{
      .table = table,
      .columns = sql.At("(") ? ParseListInParentheses(sql, ParseAddedColumn) : ParseList(sql, ParseAddedColumn)};
  return MakeStatement(sql, begin, std::move(add));
}

PlanPtr ParseAlterColumn(Cursor& sql, uint32_t begin, const NameParts& table) {
  sql.Accept("COLUMN");
  AlterColumn alter{.table = table, .column = ParseName(sql)};
  if (sql.Accept("TYPE")) {
    ParseColumnType(sql, alter.retyped.emplace());
  } else if (EqualsIgnoreCase(sql.Peek().text, alter.column) && sql.Peek(1).IsName()) {
    // Hive's form repeats the name and the type.
    const ColumnDefinition column = ParseColumn(sql);
    alter.retyped = column;
    alter.comment = column.comment;
    alter.default_sql = column.default_sql;
  } else if (sql.Accept("COMMENT")) {
    alter.comment = ParseString(sql);
  } else if (sql.Accept({"SET", "DEFAULT"})) {
    alter.default_sql = ParseDefault(sql);
  } else if (sql.Accept({"DROP", "DEFAULT"})) {
    alter.drop_default = true;
  } else if (!sql.Accept({"DROP", "NOT", "NULL"})) {
    FailAt(sql.OriginOf(sql.Peek()), kUnsupportedTableOperation, "Only a column's comment and default can be changed.");
  }
  if (sql.At(",")) FailAt(sql.OriginOf(sql.Peek()), kUnsupportedTableOperation, "Change one column at a time.");
  return MakeStatement(sql, begin, std::move(alter));
}

PlanPtr ParseAlterTable(Cursor& sql, uint32_t begin, const NameParts& table) {
  if (IsAnyOf(sql.Peek(), {"RENAME", "DROP", "REPLACE"}) && IsAnyOf(sql.Peek(1), {"COLUMN", "COLUMNS"})) {
    const Token verb = sql.Take();
    sql.Take();
    if (sql.Peek().IsName()) ParseInnerName(sql);
    FailAt(sql.OriginOf(verb), kUnsupportedTableOperation,
           "Columns cannot be renamed, dropped or replaced. Use CREATE OR REPLACE TABLE ... AS SELECT.");
  }
  if (PlanPtr change = AcceptPartitionChange(sql, begin, table)) return change;
  if (sql.Accept("ADD")) return ParseAddColumns(sql, begin, table);
  if (sql.Accept("ALTER") || sql.Accept("CHANGE")) return ParseAlterColumn(sql, begin, table);
  if (const std::optional<std::string> collation = AcceptDefaultCollation(sql)) {
    SetTableProperties change{.name = table, .is_view = false, .set = {{std::string(kCollationProperty), *collation}}};
    return MakeStatement(sql, begin, std::move(change));
  }
  if (sql.Accept({"SET", "LOCATION"})) {
    SetTableStorage storage{.table = table, .location = ParseString(sql)};
    return MakeStatement(sql, begin, std::move(storage));
  }
  if (sql.Accept({"SET", "SERDEPROPERTIES"})) {
    SetTableStorage storage{.table = table, .options = ParseOptions(sql)};
    return MakeStatement(sql, begin, std::move(storage));
  }
  if (sql.Accept({"SET", "SERDE"})) {
    SetTableStorage storage{.table = table, .options = ParseSerde(sql)};
    return MakeStatement(sql, begin, std::move(storage));
  }
  if (sql.Accept({"CLUSTER", "BY"})) {
    ClusterTable cluster{.table = table};
    if (!sql.Accept("NONE")) cluster.columns = ParseListInParentheses(sql, ParseName);
    return MakeStatement(sql, begin, std::move(cluster));
  }
  FailUnsupportedCommand(sql, "ALTER TABLE ...");
}

/// What ALTER TABLE and ALTER VIEW have in common.
PlanPtr AcceptCommonChange(Cursor& sql, uint32_t begin, const NameParts& name, bool is_view) {
  if (sql.Accept({"RENAME", "TO"})) {
    RenameTable rename{.name = name, .is_view = is_view, .new_name = ParseInnerName(sql)};
    return MakeStatement(sql, begin, std::move(rename));
  }
  SetTableProperties change{.name = name, .is_view = is_view};
  if (sql.Accept({"SET", "TBLPROPERTIES"})) {
    change.set = is_view ? ParseOptions(sql) : ParseTableProperties(sql);
  } else if (sql.Accept({"UNSET", "TBLPROPERTIES"})) {
    sql.Accept({"IF", "EXISTS"});
    change.unset = ParseListInParentheses(sql, ParseOptionKey);
  } else {
    return nullptr;
  }
  return MakeStatement(sql, begin, std::move(change));
}

/// `COMPUTE STATISTICS [NOSCAN]`. Says whether rows are to be counted.
bool ParseComputeStatistics(Cursor& sql) {
  sql.Expect("COMPUTE");
  sql.Expect("STATISTICS");
  if (!sql.Peek().IsName() || sql.At("FOR")) return true;
  if (!sql.Accept("NOSCAN")) FailAt(sql.OriginOf(sql.Peek()), kNotNoScan, "Only NOSCAN or FOR can follow STATISTICS.");
  return false;
}

}  // namespace

PlanPtr ParseCreateTable(Cursor& sql, uint32_t begin, CreateTable table) {
  if (table.if_exists == IfExists::kFail && sql.Accept({"IF", "NOT", "EXISTS"})) table.if_exists = IfExists::kIgnore;
  table.name = ParseNameParts(sql);
  if (sql.Accept("LIKE")) {
    table.like = ParseNameParts(sql);
  } else if (sql.At("(") && !sql.OpensQuery()) {
    table.columns = ParseListInParentheses(sql, ParseColumn);
  }
  ParseTableClauses(sql, table);
  if (AtStatementEnd(sql) || !table.like.empty()) return MakeStatement(sql, begin, std::move(table));

  if (!sql.Accept("AS") && !IsAnyOf(sql.Peek(), {"SELECT", "WITH", "VALUES", "FROM", "TABLE", "("})) {
    sql.FailExpecting("a clause such as USING, or AS and a query");
  }
  if (!table.columns.empty()) {
    FailAt(sql.Since(begin), kParseSyntaxError, "CREATE TABLE AS takes its columns from the query, so it lists none.");
  }
  PlanPtr query = ParseQuery(sql);
  return MakeStatement(sql, begin, std::move(table), {std::move(query)});
}

PlanPtr ParseAlter(Cursor& sql, uint32_t begin) {
  if (AcceptDatabaseWord(sql)) return ParseAlterDatabase(sql, begin);
  const bool is_view = sql.Accept("VIEW");
  if (!is_view && !sql.Accept("TABLE")) FailUnsupportedCommand(sql, "ALTER");
  const NameParts name = ParseNameParts(sql);
  if (PlanPtr change = AcceptCommonChange(sql, begin, name, is_view)) return change;
  if (!is_view) return ParseAlterTable(sql, begin, name);
  if (const std::optional<ViewSchemaMode> mode = AcceptViewSchemaMode(sql)) {
    return MakeStatement(sql, begin, SetViewSchemaMode{name, *mode});
  }
  if (!sql.At("AS")) FailUnsupportedCommand(sql, "ALTER VIEW ...");
  return ParseViewQuery(sql, begin, {.name = name, .if_exists = IfExists::kReplace, .must_exist = true});
}

PlanPtr ParseAnalyze(Cursor& sql, uint32_t begin) {
  if (sql.Accept("TABLES")) {
    AnalyzeDatabase analyze;
    if (sql.Accept("IN") || sql.Accept("FROM")) analyze.name = ParseNameParts(sql);
    analyze.counts_rows = ParseComputeStatistics(sql);
    return MakeStatement(sql, begin, std::move(analyze));
  }
  sql.Expect("TABLE");
  AnalyzeTable analyze{
      .name = ParseNameParts(sql), .partition = AcceptPartitionSpec(sql), .counts_rows = ParseComputeStatistics(sql)};
  if (analyze.counts_rows && sql.Accept({"FOR", "COLUMNS"})) {
    analyze.columns = ParseList(sql, ParseName);
  } else if (analyze.counts_rows && sql.Accept({"FOR", "ALL", "COLUMNS"})) {
    analyze.columns.emplace();
  }
  return MakeStatement(sql, begin, std::move(analyze));
}

}  // namespace firesteel::core
