#include "sql/command_grammar.h"
#include "sql/query_grammar.h"

namespace firesteel::core {
namespace {

/// What stands between INSERT and its query.
Insert ParseTarget(Cursor& sql) {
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
  return insert;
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
    Insert insert = ParseTarget(sql);
    if (!sql.At("SELECT")) sql.FailExpecting("SELECT");
    PlanPtr query = ParseSelectOver(sql, source);
    inserts.push_back(MakeStatement(sql, begin, std::move(insert), {std::move(query)}));
  } while (sql.At("INSERT"));
  return inserts;
}

}  // namespace

PlanPtr ParseInsert(Cursor& sql, uint32_t begin) {
  Insert insert = ParseTarget(sql);
  PlanPtr query = ParseQuery(sql);
  return MakeStatement(sql, begin, std::move(insert), {std::move(query)});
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
