#include "session/partitions.h"

#include <algorithm>

#include "analyzer/inserts.h"
#include "catalog/names.h"
#include "eval/evaluator.h"
#include "plan/plan_runner.h"
#include "plan/unresolved_plans.h"
#include "session/command.h"
#include "session/external_partitions.h"
#include "session/named_caching.h"
#include "session/path_caching.h"
#include "session/table_writes.h"
#include "session/tables.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kPartitionNotFound{"PARTITIONS_NOT_FOUND", "428FT", ErrorKind::kAnalysis};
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

[[noreturn]] void FailPartitionExists(const CatalogTable& table, const PartitionTexts& partition) {
  Fail(kPartitionExists, "{} has the partition {} already.", QuoteParts(table.FullName()),
       table.PartitionPath(partition));
}

/// As in Spark, a relative one starts from the table's own.
std::string PartitionLocation(const CatalogTable& table, const std::string& given) {
  return given.starts_with('/') || given.contains(":/") ? given : Format("{}/{}", table.location, given);
}

void Place(CatalogTable& table, const PartitionTexts& partition, const std::string& location) {
  table.partition_locations.erase(partition);
  if (location != table.LocationOf(partition)) table.partition_locations[partition] = location;
}

void ChangePartitions(const CatalogTable& table, Session& session, QueryContext& context,
                      const std::function<void(CatalogTable&)>& change) {
  UpdateEntry(session, table, [&](CatalogTable& entry) {
    change(entry);
    entry.statistics.reset();
  });
  RefreshCacheOf(table, session, context);
}

PlanPtr RunAdd(const Plan& statement, Session& session, QueryContext& context) {
  const auto& add = *statement.As<AddPartitions>();
  CatalogTablePtr table = GetTable(session, add.table, context);
  std::map<PartitionTexts, std::string> added;
  for (size_t i = 0; i < add.partitions.size(); ++i) {
    added.emplace(NamePartition(add.partitions[i], *table, session, context), add.locations[i]);
    if (!add.locations[i].empty()) table = TrackPartitions(table, session, context);
  }
  if (!add.if_not_exists) {
    for (const PartitionTexts& existing : ListPartitions({}, *table, session, context)) {
      if (added.contains(existing)) FailPartitionExists(*table, existing);
    }
  }
  ChangePartitions(*table, session, context, [&](CatalogTable& entry) {
    for (const auto& [partition, location] : added) {
      const bool is_new = entry.declared_partitions.insert(partition).second;
      if (is_new && !location.empty()) Place(entry, partition, PartitionLocation(entry, location));
    }
  });
  return NoResult();
}

PlanPtr RunSetLocation(const Plan& statement, Session& session, QueryContext& context) {
  const auto& [name, values, location] = *statement.As<SetPartitionLocation>();
  const CatalogTablePtr table = GetTable(session, name, context);
  const PartitionTexts partition = GetPartition(values, *table, session, context);
  ChangePartitions(*TrackPartitions(table, session, context), session, context, [&](CatalogTable& entry) {
    if (!entry.declared_partitions.contains(partition)) FailNoSuchPartition(entry);
    Place(entry, partition, PartitionLocation(entry, location));
  });
  return NoResult();
}

/// The files stay where they are.
void RenameExternal(const CatalogTablePtr& table, const PartitionTexts& from, const PartitionTexts& to,
                    Session& session, QueryContext& context) {
  ChangePartitions(*TrackPartitions(table, session, context), session, context, [&](CatalogTable& entry) {
    if (entry.declared_partitions.erase(from) == 0) FailNoSuchPartition(entry);
    if (!entry.declared_partitions.insert(to).second) FailPartitionExists(entry, to);
    Place(entry, to, entry.LocationOf(from));
    entry.partition_locations.erase(from);
  });
}

PlanPtr RunRename(const Plan& statement, Session& session, QueryContext& context) {
  const auto& [name, from, to] = *statement.As<RenamePartition>();
  const CatalogTablePtr table = GetTable(session, name, context);
  const WriteLock lock = LockForWriting(session, *table, context);
  const PartitionTexts old_texts = GetPartition(from, *table, session, context);
  const PartitionTexts new_texts = NamePartition(to, *table, session, context);
  if (!ListPartitions(to, *table, session, context).empty()) FailPartitionExists(*table, new_texts);
  if (table->kind == TableKind::kExternal) {
    RenameExternal(table, old_texts, new_texts, session, context);
    return NoResult();
  }

  const ExprPtr is_moved = PartitionCondition(from, *table, session, context);
  const PlanPtr data = MakePlan(UnresolvedDrop{.names = table->partition_columns}, {RowsWhere(*table, is_moved)});
  const std::vector rows{RowsOutside(*table, is_moved, session, context),
                         AnalyzeInsertedRows({.partition = to}, data, *table, session.catalog(), context)};
  RowsOf(*table).Replace(rows, context);
  RecordWrite(session, *table, {old_texts}, {new_texts});
  RefreshCacheOf(*table, session, context);
  return NoResult();
}

/// The folders of other tables are listed at each use, so only the cache can be out of date.
PlanPtr RunRecover(const Plan& statement, Session& session, QueryContext& context) {
  const auto& [name, adds, drops] = *statement.As<RecoverPartitions>();
  const CatalogTablePtr table = GetTable(session, name, context);
  if (table->partition_columns.empty()) Fail(kNotPartitioned, "{} is not partitioned.", QuoteParts(table->FullName()));
  ChangePartitions(*table, session, context, [&](CatalogTable& entry) {
    if (drops && entry.kind == TableKind::kExternal) ForgetMissingFolders(entry, context);
    if (adds && entry.tracks_partitions) RecoverFolders(entry, context);
  });
  return NoResult();
}

const Command kAdd(KindOf<AddPartitions>(), RunAdd);
const Command kSetLocation(KindOf<SetPartitionLocation>(), RunSetLocation);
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
  if (table.partition_columns.empty() || table.tracks_partitions) return partitions;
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

void CheckHasOwnFolder(const CatalogTable& table, const PartitionTexts& partition) {
  if (table.declared_partitions.contains(partition)) return;
  const std::string folder = AsFolder(table.LocationOf(partition));
  for (const auto& [other, location] : table.partition_locations) {
    if (AsFolder(location) != folder) continue;
    Fail(kCannotAlter, "The folder for {} holds the rows of {}. Add the new partition with another LOCATION first.",
         table.PartitionPath(partition), table.PartitionPath(other));
  }
}

CatalogTablePtr TrackPartitions(const CatalogTablePtr& table, Session& session, QueryContext& context) {
  if (table->kind != TableKind::kExternal) {
    Fail(kCannotAlter, "The partitions of the managed table {} stay in its folder. Use a table with a LOCATION.",
         QuoteParts(table->FullName()));
  }
  if (table->tracks_partitions) return table;
  UpdateEntry(session, *table, [&](CatalogTable& entry) { RecoverFolders(entry, context); });
  return GetTable(session, table->FullName(), context);
}

void RecordWrite(Session& session, const CatalogTable& table, const std::set<PartitionTexts>& dropped,
                 const std::set<PartitionTexts>& declared) {
  if (dropped.empty() && declared.empty() && !table.statistics.has_value()) return;
  UpdateEntry(session, table, [&](CatalogTable& entry) {
    for (const PartitionTexts& partition : dropped) entry.declared_partitions.erase(partition);
    entry.declared_partitions.insert(declared.begin(), declared.end());
    std::erase_if(entry.partition_locations,
                  [&](const auto& place) { return !entry.declared_partitions.contains(place.first); });
    entry.statistics.reset();
  });
}

}  // namespace firesteel::core
