// INSERT, TRUNCATE and DROP PARTITION.
#include "session/table_writes.h"

#include <algorithm>
#include <array>

#include "analyzer/inserts.h"
#include "catalog/names.h"
#include "plan/plan_runner.h"
#include "plan/shared_settings.h"
#include "plan/unresolved_plans.h"
#include "session/command.h"
#include "session/named_caching.h"
#include "session/partitions.h"
#include "session/tables.h"
#include "session/warehouse_table.h"
#include "session/writing.h"
#include "sources/file_system.h"
#include "sources/partition_folders.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kOverflowInInsert{"CAST_OVERFLOW_IN_TABLE_INSERT", "22003", ErrorKind::kArithmetic};

ExprPtr ColumnNamed(NameParts parts) { return MakeUnresolved(UnresolvedColumn{std::move(parts)}); }

bool HasRowsWhere(const CatalogTable& table, const ExprPtr& condition, Session& session, QueryContext& context) {
  const PlanPtr rows = session.Analyze(RowsWhere(table, condition), context).plan;
  return !RunPlanForRows(MakePlan(Limit{.count = 1}, {MakePlan(Project{}, {rows})}), context).empty();
}

/// The resolved rows of the partitions in which `added` has none.
PlanPtr RowsOfOtherPartitions(const CatalogTable& table, const TablePtr& added, Session& session,
                              QueryContext& context) {
  UnresolvedSelect partitions{.distinct = true};
  std::vector<ExprPtr> same;
  for (const std::string& column : table.partition_columns) {
    partitions.items.push_back(ColumnNamed({column}));
    same.push_back(MakeUnresolvedCall("<=>", {ColumnNamed({"old", column}), ColumnNamed({"new", column})}));
  }
  const PlanPtr old_rows = MakePlan(UnresolvedAlias{"old"}, {MakePlan(UnresolvedTable{table.rows})});
  const PlanPtr new_partitions =
      MakePlan(UnresolvedAlias{"new"}, {MakePlan(std::move(partitions), {MakePlan(UnresolvedTable{added})})});
  const UnresolvedJoin join{.type = JoinType::kAnti, .condition = AllOf(same)};
  return session.Analyze(MakePlan(join, {old_rows, new_partitions}), context).plan;
}

size_t CountFixedColumns(const Insert& insert) {
  return static_cast<size_t>(
      std::ranges::count_if(insert.partition, [](const PartitionValue& part) { return part.value != nullptr; }));
}

/// Whether the rows decide which partitions are overwritten.
bool IsDynamic(const Insert& insert, const CatalogTable& table, const Settings& settings) {
  if (insert.mode == Insert::Mode::kOverwriteWhere || CountFixedColumns(insert) == table.partition_columns.size())
    return false;
  std::string mode = settings.Get(kOverwriteMode);
  for (const auto& [key, value] : table.options) {
    if (EqualsIgnoreCase(key, "partitionOverwriteMode")) mode = value;
  }
  return insert.mode == Insert::Mode::kOverwritePartitions || EqualsIgnoreCase(mode, "DYNAMIC");
}

/// Rows for one whole partition replace it as a dynamic overwrite does, provided that there are some.
bool IsOnePartition(const Insert& insert, const CatalogTable& table) {
  return insert.condition == nullptr && !table.partition_columns.empty() &&
         CountFixedColumns(insert) == table.partition_columns.size();
}

TablePtr Hold(const PlanPtr& rows, const CatalogTable& table, QueryContext& context) {
  auto held = std::make_shared<StoredTable>(table.schema, context.settings());
  held->Append(rows, context);
  return held;
}

bool IsSkipped(const Insert& insert, const CatalogTable& table, Session& session, QueryContext& context) {
  return insert.if_partition_is_new && !ListPartitions(insert.partition, table, session, context).empty();
}

void InsertIntoManaged(const Insert& insert, const CatalogTable& table, const PlanPtr& rows, Session& session,
                       QueryContext& context) {
  const WritableTable& stored = RowsOf(table);
  const WriteLock lock = LockForWriting(session, table, context);
  const ExprPtr replaced =
      insert.condition != nullptr ? insert.condition : PartitionCondition(insert.partition, table, session, context);
  if (IsSkipped(insert, table, session, context)) return;

  const auto* files = dynamic_cast<const WarehouseTable*>(&stored);
  const bool is_dynamic = IsDynamic(insert, table, context.settings());
  if (insert.mode == Insert::Mode::kAppend) {
    stored.Append(rows, context);
  } else if (files != nullptr && is_dynamic) {
    files->ReplacePartitions(rows, context);
  } else if (files != nullptr && IsOnePartition(insert, table)) {
    const TablePtr added = Hold(rows, table, context);
    if (added->Size().rows > 0) {
      files->ReplacePartitions(MakeScan(added), context);
    } else {
      stored.Replace(std::array{RowsOutside(table, replaced, session, context)}, context);
    }
  } else if (is_dynamic) {
    const TablePtr added = Hold(rows, table, context);
    stored.Replace(std::array{RowsOfOtherPartitions(table, added, session, context), MakeScan(added)}, context);
  } else if (insert.condition == nullptr && CountFixedColumns(insert) == 0) {
    stored.Replace({&rows, 1}, context);
  } else {
    stored.Replace(std::array{RowsOutside(table, replaced, session, context), rows}, context);
  }
}

/// Writes to the partition's own folder, wherever that is.
void WritePartition(CatalogTable table, const PartitionTexts& partition, const PlanPtr& rows, SaveMode mode,
                    QueryContext& context) {
  CheckHasOwnFolder(table, partition);
  Project in_files;
  for (const Attribute& column : std::span(rows->output()).first(table.schema.size() - partition.size())) {
    in_files.columns.push_back(PassThrough(column));
  }
  table.location = table.LocationOf(partition);
  table.partition_columns.clear();
  WriteToLocation(table, MakePlan(std::move(in_files), {rows}), mode, context);
}

/// The catalog learns of new partitions before their files appear, so that no one sees a part of the write. Gives them
/// all.
std::set<PartitionTexts> WriteAndDeclare(const CatalogTable& table, const PlanPtr& rows, SaveMode mode,
                                         bool replaces_all, Session& session, QueryContext& context) {
  std::set<PartitionTexts> written;
  WriteToLocation(table, rows, mode, context, [&](const std::set<std::string>& folders) {
    if (!table.tracks_partitions) return;
    for (const std::string& folder : folders) {
      const PartitionTexts& partition = *written.insert(PartitionValuesIn(folder)).first;
      if (!replaces_all) CheckHasOwnFolder(table, partition);
      if (!table.partition_locations.contains(partition)) continue;
      Fail(kCannotAlter, "The partition {} has a LOCATION of its own. Insert its rows with PARTITION and its values.",
           table.PartitionPath(partition));
    }
    RecordWrite(session, table, {}, written);
  });
  return written;
}

/// Gives the partitions that got rows, if the table tracks them and the statement does not name them.
std::set<PartitionTexts> InsertIntoExternal(const Insert& insert, const CatalogTable& table, PlanPtr rows,
                                            Session& session, QueryContext& context) {
  if (IsSkipped(insert, table, session, context)) return {};
  const SaveMode mode = insert.mode == Insert::Mode::kAppend ? SaveMode::kAppend : SaveMode::kOverwrite;
  const bool is_dynamic = IsDynamic(insert, table, context.settings());
  const bool is_one_partition = IsOnePartition(insert, table);
  if (insert.condition != nullptr ||
      (mode == SaveMode::kOverwrite && CountFixedColumns(insert) > 0 && !is_dynamic && !is_one_partition)) {
    Fail(kCannotAlter, "Overwrite all of the external table {}, one partition, or with {}=DYNAMIC.",
         QuoteParts(table.FullName()), kOverwriteMode.key());
  }
  if (is_one_partition) {
    const PartitionTexts partition = NamePartition(insert.partition, table, session, context);
    const bool is_elsewhere = table.partition_locations.contains(partition);
    // A dynamic overwrite would leave the partition alone if there were no rows.
    const TablePtr held = mode == SaveMode::kOverwrite && !is_elsewhere ? Hold(rows, table, context) : nullptr;
    if (held != nullptr) rows = MakeScan(held);
    if (is_elsewhere || (held != nullptr && held->Size().rows == 0)) {
      WritePartition(table, partition, rows, mode, context);
      return {};
    }
  }
  CatalogTable target = table;
  const bool is_static = !is_dynamic && !is_one_partition;
  target.options.push_back({"partitionOverwriteMode", is_static ? "static" : "dynamic"});
  return WriteAndDeclare(target, rows, mode, is_static && mode == SaveMode::kOverwrite, session, context);
}

/// Writes to an external table do not take turns, so an append may have filled a partition since it was overwritten.
void RestoreRefilled(std::set<PartitionTexts> dropped, const CatalogTable& table, Session& session,
                     QueryContext& context) {
  std::erase_if(dropped, [&](const PartitionTexts& partition) {
    const std::string folder = Format("{}/{}", table.location, table.PartitionPath(partition));
    return !Exists(Locate(folder, table.options, context.settings()), context);
  });
  RecordWrite(session, table, {}, dropped);
}

/// As in Spark, a partition that the statement names in full exists afterwards even if it got no rows.
void RecordInsert(const Insert& insert, const CatalogTable& table, std::set<PartitionTexts> declared, Session& session,
                  QueryContext& context) {
  std::set<PartitionTexts> dropped;
  if (insert.mode == Insert::Mode::kOverwrite && !IsDynamic(insert, table, context.settings())) {
    dropped = ListDeclaredPartitions(insert.partition, table, session, context);
  }
  if (!insert.partition.empty() && CountFixedColumns(insert) == table.partition_columns.size()) {
    declared.insert(NamePartition(insert.partition, table, session, context));
  }
  RecordWrite(session, table, dropped, declared);
  std::erase_if(dropped, [&](const PartitionTexts& partition) { return declared.contains(partition); });
  if (table.tracks_partitions && !dropped.empty()) RestoreRefilled(std::move(dropped), table, session, context);
}

struct AnalyzedInsert {
  const Insert* insert;
  CatalogTablePtr table;
  PlanPtr rows;
};

AnalyzedInsert AnalyzeInsert(const Plan& statement, Session& session, QueryContext& context) {
  const Insert& insert = *statement.As<Insert>();
  const CatalogTablePtr table = GetTable(session, insert.table, context);
  return {&insert, table, AnalyzeInsertedRows(insert, statement.input(), *table, session.catalog(), context)};
}

void Write(const AnalyzedInsert& analyzed, Session& session, QueryContext& context) {
  const auto& [insert, table, rows] = analyzed;
  std::set<PartitionTexts> written;
  try {
    if (table->kind == TableKind::kManaged) {
      InsertIntoManaged(*insert, *table, rows, session, context);
    } else {
      written = InsertIntoExternal(*insert, *table, rows, session, context);
    }
  } catch (const QueryError& error) {
    // The casts to the table's types are those that have no place in the text.
    const std::string_view name = error.error_class().name;
    if (error.origin().known() || (name != "CAST_OVERFLOW" && !name.starts_with("NUMERIC_VALUE_OUT_OF_RANGE"))) throw;
    Fail(kOverflowInInsert, "A value does not fit its column in {}. {}", QuoteParts(table->FullName()),
         error.message());
  }
  RecordInsert(*insert, *table, std::move(written), session, context);
  RefreshCacheOf(*table, session, context);
}

PlanPtr RunInsert(const Plan& statement, Session& session, QueryContext& context) {
  Write(AnalyzeInsert(statement, session, context), session, context);
  return NoResult();
}

/// A mistake in any of the inserts is found before the first one writes.
PlanPtr RunMultiInsert(const Plan& statement, Session& session, QueryContext& context) {
  std::vector<std::function<void()>> writes;
  for (const PlanPtr& insert : statement.inputs()) {
    WithOrigin(insert->origin(), [&] {
      if (insert->Is<Insert>()) {
        writes.emplace_back(
            [&, analyzed = AnalyzeInsert(*insert, session, context)] { Write(analyzed, session, context); });
      } else {
        const PlanPtr analyzed = insert->WithInputs({AsLeaf(session.Analyze(insert->input(), context))});
        writes.emplace_back([&, analyzed] { FindCommand (*analyzed)(*analyzed, session, context); });
      }
    });
  }
  for (const auto& write : writes) write();
  return NoResult();
}

std::set<PartitionTexts> PartitionsToDelete(const DeletePartitions& deletion, const CatalogTable& table,
                                            Session& session, QueryContext& context) {
  if (deletion.partitions.empty()) return ListPartitions({}, table, session, context);
  std::set<PartitionTexts> all;
  for (const PartitionSpec& partition : deletion.partitions) {
    std::set<PartitionTexts> found = ListPartitions(partition, table, session, context);
    if (found.empty() && !deletion.if_exists) FailNoSuchPartition(table);
    all.merge(found);
  }
  return all;
}

PlanPtr RunDeletePartitions(const Plan& statement, Session& session, QueryContext& context) {
  const auto& deletion = *statement.As<DeletePartitions>();
  CatalogTablePtr table = GetTable(session, deletion.table, context);
  ExprPtr deleted;
  for (const PartitionSpec& partition : deletion.partitions) {
    const ExprPtr condition = PartitionCondition(partition, *table, session, context);
    deleted = deleted == nullptr ? condition : MakeUnresolved(Or{}, {deleted, condition});
  }
  const bool is_external = table->kind == TableKind::kExternal;
  if (is_external && deletion.only_rows) {
    Fail(kCannotAlter, "{} is an external table, whose files Firesteel never deletes.", QuoteParts(table->FullName()));
  }
  if (is_external && !table->tracks_partitions && HasRowsWhere(*table, deleted, session, context)) {
    table = TrackPartitions(table, session, context);
  }
  const WriteLock lock = LockForWriting(session, *table, context);
  const std::set<PartitionTexts> partitions = PartitionsToDelete(deletion, *table, session, context);
  if (!is_external) {
    std::vector<PlanPtr> kept;
    if (deleted != nullptr) kept.push_back(RowsOutside(*table, deleted, session, context));
    RowsOf(*table).Replace(kept, context);
  }
  RecordWrite(session, *table, partitions, deletion.only_rows ? partitions : std::set<PartitionTexts>());
  RefreshCacheOf(*table, session, context);
  return NoResult();
}

const Command kMultiInsert(KindOf<MultiInsert>(), RunMultiInsert);
const Command kInsert(KindOf<Insert>(), RunInsert);
const Command kDeletePartitions(KindOf<DeletePartitions>(), RunDeletePartitions);

}  // namespace

ExprPtr AllOf(const std::vector<ExprPtr>& conditions) {
  if (conditions.size() > 1) return MakeUnresolved(And{}, conditions);
  return conditions.empty() ? MakeLiteral(Value::Boolean(true)) : conditions.front();
}

PlanPtr RowsOutside(const CatalogTable& table, const ExprPtr& condition, Session& session, QueryContext& context) {
  const ExprPtr holds = MakeUnresolvedCall("<=>", {condition, MakeLiteral(Value::Boolean(true))});
  return session.Analyze(RowsWhere(table, MakeUnresolvedCall("not", {holds})), context).plan;
}

PlanPtr RowsWhere(const CatalogTable& table, const ExprPtr& condition) {
  return MakePlan(UnresolvedFilter{condition}, {MakePlan(UnresolvedRelation{table.FullName()})});
}

void WriteToLocation(const CatalogTable& table, const PlanPtr& rows, SaveMode mode, QueryContext& context,
                     const BeforePublishing& before_publishing) {
  WriteFiles(rows,
             {.format = table.format,
              .path = table.location,
              .mode = mode,
              .options = table.FileOptions(),
              .partition_by = table.partition_columns},
             context, table.layout, before_publishing);
}

}  // namespace firesteel::core
