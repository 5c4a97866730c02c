#include <algorithm>
#include <filesystem>

#include "analyzer/inserts.h"
#include "analyzer/scope.h"
#include "catalog/column_metadata.h"
#include "catalog/names.h"
#include "column/collation.h"
#include "formats/option_map.h"
#include "plan/expr_nodes.h"
#include "plan/plan_nodes.h"
#include "scheduler/plan_cache.h"
#include "session/command.h"
#include "session/named_caching.h"
#include "session/string_columns.h"
#include "session/tables.h"
#include "session/warehouse.h"
#include "sources/hive/options.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kUseAlterView{"EXPECT_TABLE_NOT_VIEW.USE_ALTER_VIEW", "42809", ErrorKind::kAnalysis};
constexpr ErrorClass kUseAlterTable{"EXPECT_VIEW_NOT_TABLE.USE_ALTER_TABLE", "42809", ErrorKind::kAnalysis};
constexpr ErrorClass kCannotChangeType{"NOT_SUPPORTED_CHANGE_COLUMN", "0A000", ErrorKind::kAnalysis};

CatalogTablePtr GetAltered(const NameParts& name, std::optional<bool> wants_view, Session& session,
                           const QueryContext& context) {
  if (wants_view.has_value() && session.catalog().Find(name, context.settings()) != nullptr) {
    Fail(*wants_view ? kExpectedPermanent : kUseAlterView, "{} is a temporary view, which has no properties.",
         QuoteParts(name));
  }
  CatalogTablePtr table = GetPermanent(session, name, context);
  const bool is_view = table->kind == TableKind::kView;
  if (wants_view.value_or(is_view) != is_view) {
    Fail(is_view ? kUseAlterView : kUseAlterTable, "{} is a {}. Use ALTER {}.", QuoteParts(name),
         is_view ? "view" : "table", is_view ? "VIEW" : "TABLE");
  }
  return table;
}

void RenameTemporaryView(const RenameTable& rename, View view, Session& session, const Settings& settings) {
  const bool global = rename.name.size() > 1;
  if (rename.new_name.size() > rename.name.size()) Fail(kCannotAlter, "A temporary view belongs to no database.");
  ViewStore& store = global ? *session.catalog().global_views() : session.catalog().temporary_views();
  view.name = rename.new_name.back();
  store.Create(std::move(view), /*replace=*/false, settings);
  store.Drop(rename.name.back(), settings);
}

/// As in Spark, a table that was cached is cached under its new name.
void RenameWithFolder(const CatalogTablePtr& old, CatalogTable table, Session& session, QueryContext& context) {
  table.location = std::filesystem::path(old->location).replace_filename(table.name).string();
  const NameParts name = table.FullName();
  const StorageLevel level = PlanCache::Get().LevelOf(*GetNamedPlan(session, old->FullName(), context).plan);
  const WriteLock lock = LockForWriting(session, *old, context);
  Commit(session, old, std::move(table));
  RemoveCacheOf(*old, session, context);
  CacheByName(session, name, level, context);
}

PlanPtr RunRename(const Plan& statement, Session& session, QueryContext& context) {
  const auto& rename = *statement.As<RenameTable>();
  if (const ViewPtr view = session.catalog().Find(rename.name, context.settings())) {
    RenameTemporaryView(rename, *view, session, context.settings());
    return NoResult();
  }
  const CatalogTablePtr old = GetAltered(rename.name, rename.is_view, session, context);
  const TableName place = ResolveTableName(rename.new_name, context.settings());
  if (rename.new_name.size() > 1 && place.database != old->database) {
    Fail(kCannotAlter, "Renaming cannot move {} to another database.", QuoteParts(old->FullName()));
  }
  CheckNewName(place.name);
  CatalogTable table = *old;
  table.name = place.name;
  if (old->kind == TableKind::kManaged && !old->location.empty()) {
    RenameWithFolder(old, std::move(table), session, context);
  } else {
    Commit(session, old, std::move(table));
  }
  return NoResult();
}

/// For a change in where the files are, or in how they are read.
void CommitStorage(const CatalogTablePtr& old, CatalogTable table, Session& session, QueryContext& context) {
  if (EqualsIgnoreCase(table.format, "hive")) hive_files::ParseTextOptions(table.FileOptions());
  if (table.kind == TableKind::kExternal) table.rows = nullptr;
  table.statistics.reset();
  const WriteLock lock = LockForWriting(session, *old, context);
  RemoveCacheOf(*old, session, context);
  Commit(session, old, std::move(table));
}

PlanPtr RunSetProperties(const Plan& statement, Session& session, QueryContext& context) {
  const auto& change = *statement.As<SetTableProperties>();
  const CatalogTablePtr old = GetAltered(change.name, change.is_view, session, context);
  CatalogTable table = *old;
  if (table.comment.has_value()) table.properties["comment"] = *table.comment;
  PutProperties(change.set, table.properties);
  for (const std::string& key : change.unset) table.properties.erase(key);
  const auto comment = table.properties.extract("comment");
  table.comment = comment.empty() ? std::nullopt : std::optional(comment.mapped());
  if (EqualsIgnoreCase(table.format, "hive")) {
    CommitStorage(old, std::move(table), session, context);
  } else {
    Commit(session, old, std::move(table));
  }
  return NoResult();
}

/// Gives `table` the rows of `old`. It has other collations, or more columns, which get their defaults.
void CopyRows(const CatalogTable& old, CatalogTable& table, Session& session, QueryContext& context) {
  const PlanPtr scan = MakeScan(old.rows);
  Project project;
  for (const Field& column : table.schema) {
    const std::optional<size_t> ordinal = FindColumn(old.schema, column.name, context.settings());
    const ExprPtr value = ordinal.has_value()
                              ? MakeCast(MakeColumnRef(scan->output()[*ordinal]), column.type, ErrorMode::kAnsi)
                              : MakeLiteral(DefaultOf(column, session.catalog(), context));
    project.columns.push_back(NameExpr(column.name, value));
  }
  StartRows(table, session.catalog(), context.settings());
  RowsOf(table).Append(MakePlan(std::move(project), {scan}), context);
}

PlanPtr RunAddColumns(const Plan& statement, Session& session, QueryContext& context) {
  const auto& add = *statement.As<AddColumns>();
  const CatalogTablePtr old = GetTable(session, add.table, context);
  const bool is_external = old->kind == TableKind::kExternal;
  if (is_external &&
      std::ranges::any_of(add.columns, [](const auto& column) { return column.default_sql.has_value(); })) {
    Fail(kCannotAlter, "The files of an external table stay as they are, so a new column cannot have a DEFAULT.");
  }
  CatalogTable table = *old;
  for (const ColumnDefinition& column : add.columns) {
    table.schema.insert(table.schema.end() - std::ssize(table.partition_columns),
                        DefineColumn(WithDefaultCollation(column, table), session, context));
  }
  CheckDistinctColumns(table.schema, context.settings());
  UseSerdeTypes(table);
  if (is_external) {
    CommitStorage(old, std::move(table), session, context);
    return NoResult();
  }
  const WriteLock lock = LockForWriting(session, *old, context);
  CopyRows(*old, table, session, context);
  RemoveCacheOf(*old, session, context);
  Commit(session, old, std::move(table));
  return NoResult();
}

/// Only collations can change. Returns whether any has.
bool Retype(const ColumnDefinition& retyped, const CatalogTable& table, Field& column) {
  const bool changes = !retyped.field.type.SameAs(column.type);
  const bool places_rows = std::ranges::contains(table.partition_columns, column.name) ||
                           std::ranges::contains(table.layout.bucket_columns, column.name);
  if (!DiffersOnlyInCollations(column, retyped) || (changes && places_rows)) {
    Fail(kCannotChangeType, "The type of {} cannot be changed. Use CREATE OR REPLACE TABLE ... AS SELECT.",
         QuoteName(column.name));
  }
  column.type = WithCollations(column.type, CollationsIn(retyped.field.type));
  return changes;
}

PlanPtr RunAlterColumn(const Plan& statement, Session& session, QueryContext& context) {
  const auto& alter = *statement.As<AlterColumn>();
  const CatalogTablePtr old = GetTable(session, alter.table, context);
  const std::optional<size_t> ordinal = FindColumn(old->schema, alter.column, context.settings());
  if (!ordinal.has_value())
    Fail(kUnresolvedColumn, "{} has no column {}.", QuoteParts(alter.table), QuoteName(alter.column));
  CatalogTable table = *old;
  Field& column = table.schema[*ordinal];
  const bool changes_collation = alter.retyped.has_value() && Retype(*alter.retyped, table, column);
  if (alter.drop_default) SetMetadata(column.metadata, kDefaultKey, std::nullopt);
  column =
      DefineColumn({.field = column, .comment = alter.comment, .default_sql = alter.default_sql}, session, context);
  WriteLock lock;
  if (changes_collation) table.rows = nullptr;
  if (changes_collation && table.kind == TableKind::kManaged) {
    lock = LockForWriting(session, *old, context);
    CopyRows(*old, table, session, context);
  }
  RemoveCacheOf(*old, session, context);
  Commit(session, old, std::move(table));
  return NoResult();
}

PlanPtr RunSetStorage(const Plan& statement, Session& session, QueryContext& context) {
  const auto& [name, location, options] = *statement.As<SetTableStorage>();
  const CatalogTablePtr old = GetTable(session, name, context);
  if (old->kind == TableKind::kManaged && location.has_value()) {
    Fail(kCannotAlter,
         "A managed table stays in the folder of its database. Use CREATE OR REPLACE TABLE with a LOCATION.");
  }
  if (OptionMap(options).Find("serde") && !EqualsIgnoreCase(old->format, "hive")) {
    Fail(kCannotAlter, "{} is stored as {}, which has no SerDe.", QuoteParts(old->FullName()), old->format);
  }
  CatalogTable table = *old;
  table.location = AbsoluteLocation(location.value_or(table.location));
  for (const Option& option : options) {
    std::erase_if(table.options, [&](const Option& other) { return EqualsIgnoreCase(other.key, option.key); });
    table.options.push_back(option);
  }
  CommitStorage(old, std::move(table), session, context);
  return NoResult();
}

const Command kRename(KindOf<RenameTable>(), Retrying<RunRename>);
const Command kSetProperties(KindOf<SetTableProperties>(), Retrying<RunSetProperties>);
const Command kAddColumns(KindOf<AddColumns>(), RunAddColumns);
const Command kAlterColumn(KindOf<AlterColumn>(), Retrying<RunAlterColumn>);
const Command kSetStorage(KindOf<SetTableStorage>(), Retrying<RunSetStorage>);

}  // namespace
}  // namespace firesteel::core
