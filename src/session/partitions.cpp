#include "session/partitions.h"

#include <algorithm>

#include "analyzer/inserts.h"
#include "catalog/names.h"
#include "eval/evaluator.h"
#include "plan/plan_runner.h"
#include "plan/unresolved_plans.h"
#include "session/command.h"
#include "session/named_caching.h"
#include "session/table_writes.h"
#include "session/tables.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kPartitionNotFound{"PARTITIONS_NOT_FOUND", "428FT", ErrorKind::kAnalysis};
constexpr ErrorClass kPartitionExists{"PARTITIONS_ALREADY_EXIST", "428FT", ErrorKind::kAnalysis};
constexpr ErrorClass kIncompletePartition{"INVALID_PARTITION_OPERATION.INCOMPLETE_SPECIFICATION", "42601",
                                          ErrorKind::kAnalysis};
constexpr ErrorClass kNotPartitioned{"NOT_A_PARTITIONED_TABLE", "42809", ErrorKind::kAnalysis};

ExprPtr ColumnNamed(const std::string& name) { return MakeUnresolved(UnresolvedColumn{{name}}); }

std::optional<std::string> TextOf(const Value& text) {
  return text.is_null() ? std::nullopt : std::optional(text.AsString());
}

/// The values that `partition` gives, by their place among the partition columns.
std::map<size_t, std::optional<std::string>> GivenTexts(const PartitionSpec& partition, const CatalogTable& table,
                                                        Session& session, QueryContext& context) {
  const size_t first = table.schema.size() - table.partition_columns.size();
  std::map<size_t, std::optional<std::string>> texts;
  for (const auto& [ordinal, value] : AnalyzePartition(partition, table, session.catalog(), context)) {
    const ExprPtr text = MakeCast(MakeLiteral(value), TypeId::kString, ErrorMode::kAnsi);
    texts[ordinal - first] = TextOf(EvaluateConstant(text, context.settings()));
  }
  return texts;
}

std::string EscapePartitionText(const std::optional<std::string>& text) {
  if (!text.has_value() || text->empty()) return "__HIVE_DEFAULT_PARTITION__";
  constexpr std::string_view kSpecial = "\"#%'*/:=?\\\x7F{[]^";
  std::string escaped;
  for (const char byte : *text) {
    const auto code = static_cast<unsigned char>(byte);
    escaped += code < ' ' || kSpecial.contains(byte) ? Format("%{:02X}", code) : std::string(1, byte);
  }
  return escaped;
}

[[noreturn]] void FailPartitionExists(const CatalogTable& table, const PartitionTexts& partition) {
  Fail(kPartitionExists, "{} has the partition {} already.", QuoteParts(table.FullName()),
       PartitionPath(table, partition));
}

PlanPtr RunAdd(const Plan& statement, Session& session, QueryContext& context) {
  const auto& add = *statement.As<AddPartitions>();
  const CatalogTablePtr table = GetTable(session, add.table, context);
  std::set<PartitionTexts> added;
  for (const PartitionSpec& partition : add.partitions)
    added.insert(NamePartition(partition, *table, session, context));
  if (!add.if_not_exists) {
    for (const PartitionTexts& existing : ListPartitions({}, *table, session, context)) {
      if (added.contains(existing)) FailPartitionExists(*table, existing);
    }
  }
  RecordWrite(session, *table, {}, added);
  return NoResult();
}

PlanPtr RunRename(const Plan& statement, Session& session, QueryContext& context) {
  const auto& [name, from, to] = *statement.As<RenamePartition>();
  const CatalogTablePtr table = GetTable(session, name, context);
  if (table->kind == TableKind::kExternal) {
    Fail(kCannotAlter, "{} is an external table, whose files Firesteel never moves.", QuoteParts(table->FullName()));
  }
  const WriteLock lock = LockForWriting(session, *table, context);
  const PartitionTexts old_texts = GetPartition(from, *table, session, context);
  const PartitionTexts new_texts = NamePartition(to, *table, session, context);
  if (!ListPartitions(to, *table, session, context).empty()) FailPartitionExists(*table, new_texts);

  const ExprPtr is_moved = PartitionCondition(from, *table, session, context);
  const PlanPtr data = MakePlan(UnresolvedDrop{.names = table->partition_columns}, {RowsWhere(*table, is_moved)});
  const std::vector rows{RowsOutside(*table, is_moved, session, context),
                         AnalyzeInsertedRows({.partition = to}, data, *table, session.catalog(), context)};
  RowsOf(*table).Replace(rows, context);
  RecordWrite(session, *table, {old_texts}, {new_texts});
  RefreshCacheOf(*table, session, context);
  return NoResult();
}

/// The folders of an external table are listed at each use, so only the cache can be out of date.
PlanPtr RunRecover(const Plan& statement, Session& session, QueryContext& context) {
  const CatalogTablePtr table = GetTable(session, statement.As<RecoverPartitions>()->table, context);
  if (table->partition_columns.empty()) Fail(kNotPartitioned, "{} is not partitioned.", QuoteParts(table->FullName()));
  RefreshCacheOf(*table, session, context);
  return NoResult();
}

const Command kAdd(KindOf<AddPartitions>(), RunAdd);
const Command kRename(KindOf<RenamePartition>(), RunRename);
const Command kRecover(KindOf<RecoverPartitions>(), RunRecover);

}  // namespace

ExprPtr PartitionCondition(const PartitionSpec& partition, const CatalogTable& table, Session& session,
                           QueryContext& context) {
  std::vector<ExprPtr> same;
  for (const auto& [ordinal, value] : AnalyzePartition(partition, table, session.catalog(), context)) {
    same.push_back(MakeUnresolvedCall("<=>", {ColumnNamed(table.schema[ordinal].name), MakeLiteral(value)}));
  }
  return AllOf(same);
}

std::set<PartitionTexts> ListDeclaredPartitions(const PartitionSpec& partition, const CatalogTable& table,
                                                Session& session, QueryContext& context) {
  const auto given = GivenTexts(partition, table, session, context);
  std::set<PartitionTexts> partitions = table.declared_partitions;
  std::erase_if(partitions, [&](const PartitionTexts& texts) {
    return std::ranges::any_of(given, [&](const auto& entry) { return texts[entry.first] != entry.second; });
  });
  return partitions;
}

std::set<PartitionTexts> ListPartitions(const PartitionSpec& partition, const CatalogTable& table, Session& session,
                                        QueryContext& context) {
  std::set<PartitionTexts> partitions = ListDeclaredPartitions(partition, table, session, context);
  if (table.partition_columns.empty()) return partitions;
  UnresolvedSelect values{.distinct = true};
  UnresolvedSelect texts;
  for (const std::string& column : table.partition_columns) {
    values.items.push_back(ColumnNamed(column));
    texts.items.push_back(MakeUnresolved(UnresolvedCast{.type = TypeId::kString}, {values.items.back()}));
  }
  const PlanPtr rows = RowsWhere(table, PartitionCondition(partition, table, session, context));
  const PlanPtr query = MakePlan(std::move(texts), {MakePlan(std::move(values), {rows})});
  for (const std::vector<Value>& row : RunPlanForRows(session.Analyze(query, context).plan, context)) {
    PartitionTexts found;
    std::ranges::transform(row, std::back_inserter(found), TextOf);
    partitions.insert(std::move(found));
  }
  return partitions;
}

PartitionTexts NamePartition(const PartitionSpec& partition, const CatalogTable& table, Session& session,
                             QueryContext& context) {
  PartitionTexts texts;
  for (const auto& [index, text] : GivenTexts(partition, table, session, context)) texts.push_back(text);
  if (texts.size() != table.partition_columns.size()) {
    Fail(kIncompletePartition, "Give a value for each partition column of {}: {}.", QuoteParts(table.FullName()),
         JoinText(table.partition_columns, ", "));
  }
  return texts;
}

PartitionTexts GetPartition(const PartitionSpec& partition, const CatalogTable& table, Session& session,
                            QueryContext& context) {
  PartitionTexts texts = NamePartition(partition, table, session, context);
  if (ListPartitions(partition, table, session, context).empty()) FailNoSuchPartition(table);
  return texts;
}

void FailNoSuchPartition(const CatalogTable& table) {
  Fail(kPartitionNotFound, "{} has no such partition.", QuoteParts(table.FullName()));
}

std::string PartitionPath(const CatalogTable& table, const PartitionTexts& partition) {
  std::vector<std::string> folders;
  for (size_t i = 0; i < partition.size(); ++i) {
    folders.push_back(Format("{}={}", table.partition_columns[i], EscapePartitionText(partition[i])));
  }
  return JoinText(folders, "/");
}

void RecordWrite(Session& session, const CatalogTable& table, const std::set<PartitionTexts>& dropped,
                 const std::set<PartitionTexts>& declared) {
  if (dropped.empty() && declared.empty() && !table.statistics.has_value()) return;
  UpdateEntry(session, table, [&](CatalogTable& entry) {
    for (const PartitionTexts& partition : dropped) entry.declared_partitions.erase(partition);
    entry.declared_partitions.insert(declared.begin(), declared.end());
    entry.statistics.reset();
  });
}

}  // namespace firesteel::core
