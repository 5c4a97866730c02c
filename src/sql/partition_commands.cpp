#include <algorithm>
#include <set>

#include "formats/type_strings.h"
#include "sql/command_grammar.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kEmptyPartitionValue{"INVALID_SQL_SYNTAX.EMPTY_PARTITION_VALUE", "42000", ErrorKind::kParse};

PartitionValue ParsePartitionValue(Cursor& sql) {
  PartitionValue partition{.column = ParseName(sql)};
  if (sql.Accept("=")) partition.value = ParseValueExpr(sql);
  return partition;
}

PartitionSpec ParsePartitionValues(Cursor& sql) {
  if (!sql.At("PARTITION")) sql.FailExpecting("PARTITION");
  return AcceptPartitionValues(sql);
}

std::string ParseLocation(Cursor& sql) {
  const uint32_t begin = sql.offset();
  std::string location = ParseString(sql);
  if (location.empty()) FailAt(sql.Since(begin), kParseSyntaxError, "A LOCATION cannot be empty.");
  return location;
}

PlanPtr ParseAddPartitions(Cursor& sql, uint32_t begin, const NameParts& table) {
  AddPartitions add{.table = table, .if_not_exists = sql.Accept({"IF", "NOT", "EXISTS"})};
  do {
    add.partitions.push_back(ParsePartitionValues(sql));
    add.locations.push_back(sql.Accept("LOCATION") ? ParseLocation(sql) : "");
  } while (sql.At("PARTITION"));
  return MakeStatement(sql, begin, std::move(add));
}

PlanPtr ParseDropPartitions(Cursor& sql, uint32_t begin, const NameParts& table) {
  DeletePartitions drop{.table = table, .if_exists = sql.Accept({"IF", "EXISTS"})};
  drop.partitions = ParseList(sql, ParsePartitionValues);
  sql.Accept("PURGE");
  return MakeStatement(sql, begin, std::move(drop));
}

PlanPtr ParseAlterPartition(Cursor& sql, uint32_t begin, const NameParts& table) {
  RenamePartition rename{.table = table, .from = ParsePartitionValues(sql)};
  if (sql.Accept({"SET", "LOCATION"})) {
    SetPartitionLocation change{.table = table, .partition = rename.from, .location = ParseLocation(sql)};
    return MakeStatement(sql, begin, std::move(change));
  }
  if (!sql.Accept({"RENAME", "TO"})) FailUnsupportedCommand(sql, "ALTER TABLE ... PARTITION ...");
  rename.to = ParsePartitionValues(sql);
  return MakeStatement(sql, begin, std::move(rename));
}

}  // namespace

PartitionSpec AcceptPartitionSpec(Cursor& sql) {
  const uint32_t begin = sql.offset();
  if (!sql.Accept("PARTITION")) return {};
  PartitionSpec partition = ParseListInParentheses(sql, ParsePartitionValue);
  std::set<std::string> names;
  for (const auto& [column, value] : partition) {
    if (names.insert(sql.settings().Get(kCaseSensitive) ? column : AsciiLower(column)).second) continue;
    FailAt(sql.Since(begin), kDuplicateKey, "The partition column {} is given twice.", QuoteName(column));
  }
  return partition;
}

PartitionSpec AcceptPartitionValues(Cursor& sql) {
  const uint32_t begin = sql.offset();
  PartitionSpec partition = AcceptPartitionSpec(sql);
  const auto bare = std::ranges::find(partition, nullptr, &PartitionValue::value);
  if (bare != partition.end()) {
    FailAt(sql.Since(begin), kEmptyPartitionValue, "The partition column {} needs a value.", QuoteName(bare->column));
  }
  return partition;
}

PlanPtr AcceptPartitionChange(Cursor& sql, uint32_t begin, const NameParts& table) {
  if (sql.At("PARTITION")) return ParseAlterPartition(sql, begin, table);
  if (sql.Accept({"RECOVER", "PARTITIONS"})) return MakeStatement(sql, begin, RecoverPartitions{table});
  if (!IsAnyOf(sql.Peek(1), {"IF", "PARTITION"})) return nullptr;
  if (sql.Accept("ADD")) return ParseAddPartitions(sql, begin, table);
  return sql.Accept("DROP") ? ParseDropPartitions(sql, begin, table) : nullptr;
}

PlanPtr ParseTruncate(Cursor& sql, uint32_t begin) {
  sql.Expect("TABLE");
  DeletePartitions truncate{.table = ParseNameParts(sql), .only_rows = true};
  if (sql.At("PARTITION")) truncate.partitions.push_back(AcceptPartitionValues(sql));
  return MakeStatement(sql, begin, std::move(truncate));
}

PlanPtr ParseRepair(Cursor& sql, uint32_t begin) {
  sql.Accept("REPAIR");
  sql.Expect("TABLE");
  RecoverPartitions recover{.table = ParseNameParts(sql)};
  recover.adds = !sql.At("DROP");
  recover.drops = sql.At("DROP") || sql.At("SYNC");
  if (sql.Accept("ADD") || sql.Accept("DROP") || sql.Accept("SYNC")) sql.Expect("PARTITIONS");
  return MakeStatement(sql, begin, std::move(recover));
}

}  // namespace firesteel::core
