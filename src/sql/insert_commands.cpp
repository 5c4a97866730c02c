#include "formats/option_map.h"
#include "sql/command_grammar.h"
#include "sql/hive_storage.h"
#include "sql/query_grammar.h"

namespace firesteel::core {
namespace {

/// What stands between INSERT and its query.
Insert ParseTarget(Cursor& sql) {
  Insert insert;
  if (sql.Accept("OVERWRITE")) {
    insert.mode = Insert::Mode::kOverwrite;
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
  return insert;
}

std::optional<InsertDirectory> AcceptDirectory(Cursor& sql) {
  const uint32_t begin = sql.offset();
  // A table may be named `directory`.
  const bool has_more = sql.Peek(2).kind == TokenKind::kString || sql.Peek(2).Is("USING");
  if (!sql.Accept({"OVERWRITE", "LOCAL", "DIRECTORY"}) && !(has_more && sql.Accept({"OVERWRITE", "DIRECTORY"}))) {
    return std::nullopt;
  }
  InsertDirectory insert{.path = AtText(sql) ? ParseString(sql) : "", .format = "hive"};
  if (sql.Accept("USING")) {
    insert.format = JoinText(ParseNameParts(sql), ".");
    if (sql.Accept("OPTIONS")) insert.options = ParseOptions(sql);
  } else {
    std::vector<Option> hive_options;
    if (sql.At("ROW")) AcceptHiveStorage(sql, hive_options);
    if (sql.At("STORED")) AcceptHiveStorage(sql, hive_options);
    if (!hive_options.empty()) insert.format.clear();
    UseHiveStorage(sql.Since(begin), hive_options, insert.format, insert.options);
  }
  if (insert.path.empty() != OptionMap(insert.options).Find("path").has_value()) {
    FailAt(sql.Since(begin), kNotAllowed, "Name the directory once: after DIRECTORY, or in the option path.");
  }
  return insert;
}

/// Starts after INSERT.
template <typename ParseRows>
PlanPtr ParseInsertOf(Cursor& sql, uint32_t begin, const ParseRows& parse_rows) {
  const auto finish = [&](auto target) {
    PlanPtr query = parse_rows(sql);
    return MakeStatement(sql, begin, std::move(target), {std::move(query)});
  };
  std::optional<InsertDirectory> directory = AcceptDirectory(sql);
  return directory.has_value() ? finish(*std::move(directory)) : finish(ParseTarget(sql));
}

bool HasInsertAhead(const Cursor& sql) {
  for (size_t ahead = 1; sql.Peek(ahead).kind != TokenKind::kEnd; ++ahead) {
    if (sql.Peek(ahead).Is("INSERT") && IsAnyOf(sql.Peek(ahead + 1), {"INTO", "OVERWRITE"})) return true;
  }
  return false;
}

/// What follows FROM.
std::vector<PlanPtr> ParseInsertsFromOneSource(Cursor& sql) {
  const PlanPtr source = ParseFrom(sql);
  std::vector<PlanPtr> inserts;
  do {
    const uint32_t begin = sql.offset();
    sql.Expect("INSERT");
    inserts.push_back(ParseInsertOf(sql, begin, [&](Cursor& /*sql*/) {
      if (!sql.At("SELECT")) sql.FailExpecting("SELECT");
      return ParseSelectOver(sql, source);
    }));
  } while (sql.At("INSERT"));
  return inserts;
}

}  // namespace

PlanPtr ParseInsert(Cursor& sql, uint32_t begin) { return ParseInsertOf(sql, begin, ParseQuery); }

PlanPtr ParseLoad(Cursor& sql, uint32_t begin) {
  sql.Expect("DATA");
  LoadData load{.keeps_source = sql.Accept("LOCAL")};
  sql.Expect("INPATH");
  load.path = ParseString(sql);
  load.overwrites = sql.Accept("OVERWRITE");
  sql.Expect("INTO");
  sql.Expect("TABLE");
  load.table = ParseNameParts(sql);
  load.partition = AcceptPartitionValues(sql);
  return MakeStatement(sql, begin, std::move(load));
}

PlanPtr AcceptLaterInsert(Cursor& sql) {
  if (!IsAnyOf(sql.Peek(), {"WITH", "FROM"}) || !HasInsertAhead(sql)) return nullptr;
  const uint32_t begin = sql.offset();
  UnresolvedWith with;
  if (sql.Accept("WITH")) with.tables = ParseCommonTables(sql);
  std::vector<PlanPtr> inserts;
  if (sql.Accept("FROM")) {
    inserts = ParseInsertsFromOneSource(sql);
  } else {
    sql.Expect("INSERT");
    inserts = {ParseInsert(sql, begin)};
  }
  for (PlanPtr& insert : inserts) {
    if (!with.tables.empty()) insert = insert->WithInputs({MakePlan(with, insert->inputs(), insert->origin())});
  }
  return inserts.size() == 1 ? inserts.front() : MakeStatement(sql, begin, MultiInsert{}, std::move(inserts));
}

}  // namespace firesteel::core
