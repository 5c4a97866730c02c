#include <algorithm>

#include "formats/type_strings.h"
#include "sql/command_grammar.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kUnsupportedTableOperation{"UNSUPPORTED_FEATURE.TABLE_OPERATION", "0A000", ErrorKind::kAnalysis};
constexpr ErrorClass kDuplicateClause{"DUPLICATE_CLAUSES", "42614", ErrorKind::kParse};

std::string ParseDefault(Cursor& sql) {
  const uint32_t begin = sql.offset();
  ParseExpr(sql);
  return TextSince(sql, begin);
}

void ParseColumnType(Cursor& sql, ColumnDefinition& column) {
  if (IsAnyOf(sql.Peek(), {"CHAR", "CHARACTER", "VARCHAR"})) {
    column.sized_type = Format("{}({})", sql.At("VARCHAR") ? "varchar" : "char", sql.Peek(2).text);
  }
  column.field.type = ParseType(sql);
}

ColumnDefinition ParseColumn(Cursor& sql) {
  ColumnDefinition column;
  column.field.name = ParseName(sql);
  ParseColumnType(sql, column);
  while (true) {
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

/// Hive's form gives a type too, and so adds the column.
std::string ParsePartitionColumn(Cursor& sql, CreateTable& table) {
  if (sql.Peek(1).Is("(")) sql.FailUnsupported("partitioning by an expression", "Compute it in a column of its own.");
  if (EndsItem(sql.Peek(1))) return ParseName(sql);
  return table.columns.emplace_back(ParseColumn(sql)).field.name;
}

void ParseLayoutColumns(Cursor& sql, CreateTable& table) {
  const auto parse_column = [](Cursor& cursor) {
    std::string name = ParseName(cursor);
    cursor.Accept("ASC");
    return name;
  };
  std::ranges::move(ParseListInParentheses(sql, parse_column), std::back_inserter(table.layout_columns));
}

void ParseBuckets(Cursor& sql, CreateTable& table) {
  ParseLayoutColumns(sql, table);
  if (sql.Accept({"SORTED", "BY"})) ParseLayoutColumns(sql, table);
  sql.Expect("INTO");
  if (sql.Peek().kind != TokenKind::kNumber) sql.FailExpecting("the number of buckets");
  sql.Take();
  sql.Expect("BUCKETS");
}

bool AcceptTableClause(Cursor& sql, CreateTable& table) {
  if (sql.Accept("USING")) {
    table.format = JoinText(ParseNameParts(sql), ".");
  } else if (sql.Accept("OPTIONS")) {
    table.options = ParseOptions(sql);
  } else if (sql.Accept({"PARTITIONED", "BY"})) {
    table.partition_columns =
        ParseListInParentheses(sql, [&](Cursor& /*sql*/) { return ParsePartitionColumn(sql, table); });
  } else if (sql.Accept({"CLUSTERED", "BY"})) {
    ParseBuckets(sql, table);
  } else if (sql.Accept({"CLUSTER", "BY"})) {
    ParseLayoutColumns(sql, table);
  } else if (sql.Accept("LOCATION")) {
    table.location = ParseString(sql);
  } else if (sql.Accept("COMMENT")) {
    table.comment = ParseString(sql);
  } else if (sql.Accept("TBLPROPERTIES")) {
    table.properties = ParseOptions(sql);
  } else if (sql.Accept({"STORED", "AS"})) {
    table.format = IsAnyOf(sql.Peek(), {"AVRO", "ORC", "PARQUET"}) ? AsciiLower(sql.Peek().text) : "hive";
    ParseName(sql);
  } else if (sql.At({"ROW", "FORMAT"})) {
    sql.FailUnsupported("Hive's ROW FORMAT", "Write USING csv OPTIONS (...).");
  } else {
    return false;
  }
  return true;
}

void ParseTableClauses(Cursor& sql, CreateTable& table) {
  std::vector<std::string> seen;
  for (Token first = sql.Peek(); AcceptTableClause(sql, table); first = sql.Peek()) {
    const std::string word = AsciiUpper(first.text);
    if (std::ranges::contains(seen, word)) FailAt(sql.Since(first.begin), kDuplicateClause, "{} is given twice.", word);
    seen.push_back(word);
  }
}

PartitionValue ParsePartitionValue(Cursor& sql) {
  PartitionValue partition{.column = ParseName(sql)};
  if (sql.Accept("=")) partition.value = ParseValueExpr(sql);
  return partition;
}

PlanPtr ParseAddColumns(Cursor& sql, uint32_t begin, const NameParts& table) {
  if (!sql.Accept("COLUMN") && !sql.Accept("COLUMNS")) FailUnsupportedCommand(sql, "ALTER TABLE ADD");
  AddColumns add{.table = table,
                 .columns = sql.At("(") ? ParseListInParentheses(sql, ParseColumn) : ParseList(sql, ParseColumn)};
  return MakeStatement(sql, begin, std::move(add));
}

PlanPtr ParseAlterColumn(Cursor& sql, uint32_t begin, const NameParts& table) {
  sql.Accept("COLUMN");
  AlterColumn alter{.table = table, .column = ParseName(sql)};
  if (sql.Accept("TYPE")) {
    alter.type = ParseType(sql);
  } else if (sql.Accept("COMMENT")) {
    alter.comment = ParseString(sql);
  } else if (sql.Accept({"SET", "DEFAULT"})) {
    alter.default_sql = ParseDefault(sql);
  } else if (sql.Accept({"DROP", "DEFAULT"})) {
    alter.drop_default = true;
  } else if (!sql.Accept({"DROP", "NOT", "NULL"})) {
    FailAt(sql.OriginOf(sql.Peek()), kUnsupportedTableOperation, "Only a column's comment and default can be changed.");
  }
  return MakeStatement(sql, begin, std::move(alter));
}

PlanPtr ParseDropPartitions(Cursor& sql, uint32_t begin, const NameParts& table) {
  DeletePartitions drop{.table = table, .if_exists = sql.Accept({"IF", "EXISTS"})};
  if (!sql.At("PARTITION")) FailUnsupportedCommand(sql, "ALTER TABLE DROP");
  drop.partitions = ParseList(sql, AcceptPartitionSpec);
  if (drop.partitions.back().empty()) sql.FailExpecting("PARTITION");
  sql.Accept("PURGE");
  return MakeStatement(sql, begin, std::move(drop));
}

PlanPtr ParseAlterTable(Cursor& sql, uint32_t begin, const NameParts& table) {
  if (IsAnyOf(sql.Peek(), {"RENAME", "DROP", "REPLACE"}) && IsAnyOf(sql.Peek(1), {"COLUMN", "COLUMNS"})) {
    FailAt(sql.OriginOf(sql.Peek()), kUnsupportedTableOperation,
           "Columns cannot be renamed, dropped or replaced. Use CREATE OR REPLACE TABLE ... AS SELECT.");
  }
  if (sql.Accept("ADD")) return ParseAddColumns(sql, begin, table);
  if (sql.Accept("ALTER") || sql.Accept("CHANGE")) return ParseAlterColumn(sql, begin, table);
  if (sql.Accept("DROP")) return ParseDropPartitions(sql, begin, table);
  if (sql.Accept({"RECOVER", "PARTITIONS"})) return MakeStatement(sql, begin, RefreshTable{table});
  FailUnsupportedCommand(sql, "ALTER TABLE ...");
}

/// What ALTER TABLE and ALTER VIEW have in common.
PlanPtr AcceptCommonChange(Cursor& sql, uint32_t begin, const NameParts& name, bool is_view) {
  if (sql.Accept({"RENAME", "TO"})) {
    RenameTable rename{.name = name, .is_view = is_view, .new_name = ParseNameParts(sql)};
    return MakeStatement(sql, begin, std::move(rename));
  }
  SetTableProperties change{.name = name, .is_view = is_view};
  if (sql.Accept({"SET", "TBLPROPERTIES"})) {
    change.set = ParseOptions(sql);
  } else if (sql.Accept({"UNSET", "TBLPROPERTIES"})) {
    sql.Accept({"IF", "EXISTS"});
    change.unset = ParseListInParentheses(sql, ParseOptionKey);
  } else {
    return nullptr;
  }
  return MakeStatement(sql, begin, std::move(change));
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

PartitionSpec AcceptPartitionSpec(Cursor& sql) {
  return sql.Accept("PARTITION") ? ParseListInParentheses(sql, ParsePartitionValue) : PartitionSpec();
}

PlanPtr ParseInsert(Cursor& sql, uint32_t begin) {
  Insert insert;
  if (sql.Accept("OVERWRITE")) {
    insert.mode = Insert::Mode::kOverwrite;
    if (sql.At({"LOCAL", "DIRECTORY"}) || (sql.At("DIRECTORY") && sql.Peek(1).kind == TokenKind::kString)) {
      sql.FailUnsupported("INSERT OVERWRITE DIRECTORY", "Create a table with that LOCATION, and insert into it.");
    }
  } else {
    sql.Expect("INTO");
  }
  sql.Accept("TABLE");
  insert.table = ParseNameParts(sql);
  insert.partition = AcceptPartitionSpec(sql);
  insert.if_partition_is_new = !insert.partition.empty() && sql.Accept({"IF", "NOT", "EXISTS"});
  if (insert.mode == Insert::Mode::kAppend && insert.partition.empty() && sql.Accept({"REPLACE", "WHERE"})) {
    insert.mode = Insert::Mode::kOverwriteWhere;
    insert.condition = ParseExpr(sql);
  } else if (sql.Accept({"BY", "NAME"})) {
    insert.by_name = true;
  } else if (sql.At("(") && !sql.OpensQuery()) {
    insert.columns = ParseListInParentheses(sql, ParseName);
  }
  PlanPtr query = ParseQuery(sql);
  return MakeStatement(sql, begin, std::move(insert), {std::move(query)});
}

PlanPtr ParseTruncate(Cursor& sql, uint32_t begin) {
  sql.Expect("TABLE");
  DeletePartitions truncate{.table = ParseNameParts(sql)};
  if (sql.At("PARTITION")) truncate.partitions.push_back(AcceptPartitionSpec(sql));
  return MakeStatement(sql, begin, std::move(truncate));
}

PlanPtr ParseAlter(Cursor& sql, uint32_t begin) {
  if (AcceptDatabaseWord(sql)) return ParseAlterDatabase(sql, begin);
  const bool is_view = sql.Accept("VIEW");
  if (!is_view && !sql.Accept("TABLE")) FailUnsupportedCommand(sql, "ALTER");
  const NameParts name = ParseNameParts(sql);
  if (PlanPtr change = AcceptCommonChange(sql, begin, name, is_view)) return change;
  if (!is_view) return ParseAlterTable(sql, begin, name);
  if (!sql.At("AS")) FailUnsupportedCommand(sql, "ALTER VIEW ...");
  return ParseViewQuery(sql, begin, {.name = name, .if_exists = IfExists::kReplace, .must_exist = true});
}

PlanPtr ParseAnalyze(Cursor& sql, uint32_t begin) {
  if (!sql.Accept("TABLE")) FailUnsupportedCommand(sql, "ANALYZE");
  AnalyzeTable analyze{.name = ParseNameParts(sql)};
  AcceptPartitionSpec(sql);
  sql.Expect("COMPUTE");
  sql.Expect("STATISTICS");
  if (sql.Accept({"FOR", "COLUMNS"})) {
    ParseList(sql, ParseNameParts);
  } else if (!sql.Accept("NOSCAN")) {
    sql.Accept({"FOR", "ALL", "COLUMNS"});
  }
  return MakeStatement(sql, begin, std::move(analyze));
}

PlanPtr ParseRepair(Cursor& sql, uint32_t begin) {
  sql.Accept("REPAIR");
  sql.Expect("TABLE");
  RefreshTable refresh{.name = ParseNameParts(sql)};
  if (sql.Accept("ADD") || sql.Accept("DROP") || sql.Accept("SYNC")) sql.Expect("PARTITIONS");
  return MakeStatement(sql, begin, std::move(refresh));
}

}  // namespace firesteel::core
