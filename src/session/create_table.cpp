#include <algorithm>
#include <filesystem>

#include "analyzer/inserts.h"
#include "catalog/formats.h"
#include "catalog/names.h"
#include "plan/expr_nodes.h"
#include "plan/path_errors.h"
#include "plan/plan_nodes.h"
#include "session/command.h"
#include "session/external_partitions.h"
#include "session/named_caching.h"
#include "session/path_caching.h"
#include "session/string_columns.h"
#include "session/table_writes.h"
#include "session/tables.h"
#include "session/warehouse.h"
#include "sources/hive/options.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kUndefinedColumn{"COLUMN_NOT_DEFINED_IN_TABLE", "42703", ErrorKind::kAnalysis};
constexpr ErrorClass kOnlyPartitionColumns{"ALL_PARTITION_COLUMNS_NOT_ALLOWED", "KD005", ErrorKind::kAnalysis};
constexpr ErrorClass kInvalidPartitionType{"INVALID_PARTITION_COLUMN_DATA_TYPE", "0A000", ErrorKind::kAnalysis};
constexpr ErrorClass kInvalidBucketCount{"INVALID_BUCKET_COUNT", "22003", ErrorKind::kAnalysis};
constexpr ErrorClass kCollatedBuckets{"INVALID_BUCKET_COLUMN_DATA_TYPE", "42601", ErrorKind::kAnalysis};
constexpr ErrorClass kNoColumns{"UNABLE_TO_INFER_SCHEMA", "42KD9", ErrorKind::kAnalysis};
constexpr ErrorClass kUnknownFormat{"DATA_SOURCE_NOT_FOUND", "42K02"};
constexpr ErrorClass kNeedsLocation{"_LEGACY_ERROR_TEMP_1069", "42601", ErrorKind::kAnalysis};
constexpr ErrorClass kSortWithoutBuckets{"SORT_BY_WITHOUT_BUCKETING", "42601", ErrorKind::kAnalysis};
constexpr ErrorClass kBucketsOfPartition{"_LEGACY_ERROR_TEMP_1166", "42601", ErrorKind::kAnalysis};
constexpr ErrorClass kClustersAndPartitions{"SPECIFY_CLUSTER_BY_WITH_PARTITIONED_BY_IS_NOT_ALLOWED", "42908",
                                            ErrorKind::kAnalysis};
constexpr ErrorClass kClustersAndBuckets{"SPECIFY_CLUSTER_BY_WITH_BUCKETING_IS_NOT_ALLOWED", "42908",
                                         ErrorKind::kAnalysis};

const Setting<std::string> kDefaultFormat{"spark.sql.sources.default", "parquet"};
const Setting<bool> kTracksPartitions{"spark.sql.hive.manageFilesourcePartitions", "true"};

void SetStorage(const CreateTable& create, const Settings& settings, CatalogTable& table) {
  if (!create.format.empty() || table.format.empty())
    table.format = create.format.empty() ? settings.Get(kDefaultFormat) : create.format;
  std::optional<std::string> location = create.location;
  for (const Option& option : create.options) {
    if (EqualsIgnoreCase(option.key, "path")) {
      location = location.value_or(option.value);
    } else {
      table.options.push_back(option);
    }
  }
  table.kind = location.has_value() ? TableKind::kExternal : TableKind::kManaged;
  table.location = AbsoluteLocation(location.value_or(""));
  hive_files::UseOwnFormat(table.format, table.options);
  if (create.needs_location && !location.has_value()) Fail(kNeedsLocation, "An EXTERNAL table needs a LOCATION.");
  if (!location.has_value() && !IsSparkFormat(table.format)) {
    Fail(kUnknownFormat, "There is no format {}. Leave out USING, or use parquet.", QuoteName(table.format));
  }
}

Schema ColumnsOf(const CreateTable& create, const PlanPtr& query, const CatalogTable& table, Session& session,
                 QueryContext& context) {
  std::vector<ColumnDefinition> columns = create.columns;
  Schema given;
  if (query != nullptr) {
    given = SchemaOf(query->output());
  } else if (!create.like.empty()) {
    given = SchemaOfName(session, create.like, context);
  } else if (columns.empty() && table.kind == TableKind::kExternal) {
    given = OpenDataSource({.format = table.format, .paths = {table.location}, .options = table.FileOptions()}, context)
                ->schema();
  }
  for (const Field& field : given) columns.push_back({.field = field});
  if (columns.empty())
    Fail(kNoColumns, "The table {} needs columns, or a LOCATION with files.", QuoteParts(create.name));

  Schema schema;
  for (const ColumnDefinition& column : columns)
    schema.push_back(DefineColumn(WithDefaultCollation(column, table), session, context));
  CheckDistinctColumns(schema, context.settings());
  return schema;
}

size_t GetColumn(const CatalogTable& table, const std::string& name, const Settings& settings) {
  const std::optional<size_t> ordinal = FindColumn(table.schema, name, settings);
  if (!ordinal.has_value())
    Fail(kUndefinedColumn, "{} has no column {}.", QuoteParts(table.FullName()), QuoteName(name));
  return *ordinal;
}

/// Moves the partition columns to the end of the schema.
void SetPartitioning(const std::vector<std::string>& names, const Settings& settings, CatalogTable& table) {
  Schema partitions;
  for (const std::string& name : names) {
    const auto column = table.schema.begin() + static_cast<ptrdiff_t>(GetColumn(table, name, settings));
    if (column->type.IsNested()) Fail(kInvalidPartitionType, "A partition column cannot be {}.", column->type.ToSql());
    partitions.push_back(*column);
    table.partition_columns.push_back(column->name);
    std::rotate(column, column + 1, table.schema.end());
  }
  CheckDistinctColumns(partitions, settings);
  if (partitions.size() == table.schema.size())
    Fail(kOnlyPartitionColumns, "At least one column must be no partition column.");
}

void SetLayout(TableLayout layout, const Settings& settings, CatalogTable& table) {
  constexpr int64_t kMostBuckets = 100'000;
  if (!layout.bucket_columns.empty() && (layout.bucket_count < 1 || layout.bucket_count > kMostBuckets)) {
    Fail(kInvalidBucketCount, "A table has 1 to {} buckets, not {}.", kMostBuckets, layout.bucket_count);
  }
  if (layout.bucket_columns.empty() && !layout.sort_columns.empty())
    Fail(kSortWithoutBuckets, "sortBy needs bucketBy.");
  if (layout.cluster_columns.has_value() && (!table.partition_columns.empty() || layout.bucket_count > 0)) {
    Fail(layout.bucket_count > 0 ? kClustersAndBuckets : kClustersAndPartitions,
         "A clustered table can have neither partitions nor buckets.");
  }
  const auto spell_as_table = [&](std::vector<std::string>& names) {
    for (std::string& name : names) {
      name = table.schema[GetColumn(table, name, settings)].name;
      if (std::ranges::contains(table.partition_columns, name)) {
        Fail(kBucketsOfPartition, "The partition column {} cannot bucket or sort the rows too.", QuoteName(name));
      }
    }
  };
  spell_as_table(layout.bucket_columns);
  for (const std::string& name : layout.bucket_columns) {
    const DataType& type = table.schema[GetColumn(table, name, settings)].type;
    if (type.IsCollated()) Fail(kCollatedBuckets, "A table cannot be bucketed by a column of {}.", type.ToSql());
  }
  spell_as_table(layout.sort_columns);
  if (layout.cluster_columns.has_value()) spell_as_table(*layout.cluster_columns);
  table.layout = std::move(layout);
}

/// A managed table that replaces another takes over its folder.
void SetManagedLocation(const CatalogTablePtr& old, Session& session, const Settings& settings, CatalogTable& table) {
  const Database database = session.catalog().GetDatabase({&table.database, 1}, settings);
  if (old != nullptr && old->kind == TableKind::kManaged) {
    table.location = old->location;
  } else if (IsStored(session.catalog())) {
    table.location = (FolderOf(database, session.catalog()) / table.name).string();
    CheckLocationIsFree(table);
  } else if (!database.location.empty()) {
    Fail(kUnsupportedFeature,
         "A catalog in memory writes no files to the LOCATION of a database. Give {} one of its own.",
         QuoteName(table.name));
  }
}

/// A bad format or option is an error now, unless it is one of Spark's formats that has no reader here.
void CheckFilesOpen(const CatalogTable& table, QueryContext& context) {
  if (EqualsIgnoreCase(table.format, "hive")) hive_files::ParseTextOptions(table.FileOptions());
  try {
    table.Open(context);
  } catch (const QueryError& error) {
    if (error.error_class().name == kOnlySubfolders.name) return;  // It may get files before it is read.
    if (error.error_class().name != kUnknownFormat.name || !IsSparkFormat(table.format)) throw;
  }
}

/// The rows of `query`, with its columns in the table's order.
PlanPtr InTableOrder(const PlanPtr& query, const CatalogTable& table) {
  Project project;
  for (const Field& column : table.schema) {
    const Attribute& given = *std::ranges::find(query->output(), column.name, &Attribute::name);
    const bool is_retyped = column.type.Is(TypeId::kString) && !given.type.Is(TypeId::kString);  // By the SerDe.
    project.columns.push_back(is_retyped
                                  ? NameExpr(column.name, MakeCast(MakeColumnRef(given), column.type, ErrorMode::kAnsi))
                                  : PassThrough(given));
  }
  return MakePlan(std::move(project), {query});
}

SaveMode SaveModeOf(const CreateTable& create, const CatalogTable& table) {
  if (create.if_exists == IfExists::kReplace) return SaveMode::kOverwrite;
  std::error_code no_such_folder;  // An object store has no empty folders.
  const bool is_empty_folder = std::filesystem::is_empty(AsFolder(table.location), no_such_folder);
  return create.appends_to_files || is_empty_folder ? SaveMode::kAppend : SaveMode::kErrorIfExists;
}

/// The names of the columns that the table's folders give. It gets those that it lacks.
std::vector<std::string> AdoptFolderColumns(CatalogTable& table, QueryContext& context) {
  std::vector<std::string> names;
  for (const Field& column : FindFolderColumns(table, context)) {
    if (!FindColumn(table.schema, column.name, context.settings()).has_value()) table.schema.push_back(column);
    names.push_back(column.name);
  }
  return names;
}

CatalogTable Define(const CreateTable& create, const PlanPtr& query, Session& session, QueryContext& context) {
  CatalogTable table = NewCatalogEntry(session, create.name, context);
  std::vector<std::string> partition_columns = create.partition_columns;
  TableLayout layout = create.layout;
  if (const CatalogTablePtr model = create.like.empty() ? nullptr : FindPermanent(session, create.like, context)) {
    table.format = model->format;
    if (create.format.empty()) table.options = model->FileOptions();
    partition_columns = model->partition_columns;
    layout = model->layout;
  }
  SetStorage(create, context.settings(), table);
  PutProperties(create.properties, table.properties);
  table.schema = ColumnsOf(create, query, table, session, context);
  const bool has_files = table.kind == TableKind::kExternal && query == nullptr;
  const bool names_partitions = !partition_columns.empty();
  if (has_files && !names_partitions) partition_columns = AdoptFolderColumns(table, context);
  SetPartitioning(partition_columns, context.settings(), table);
  table.tracks_partitions =
      table.kind == TableKind::kExternal && names_partitions && context.settings().Get(kTracksPartitions);
  UseSerdeTypes(table);
  SetLayout(std::move(layout), context.settings(), table);
  table.comment = create.comment;
  return table;
}

PlanPtr Create(const Plan& statement, Session& session, QueryContext& context) {
  const CreateTable& create = *statement.As<CreateTable>();
  const CatalogTablePtr old = session.catalog().FindTable(create.name, context.settings());
  if (old == nullptr && create.must_exist) session.catalog().FailNotFound(create.name, context.settings());
  if (old != nullptr && create.if_exists == IfExists::kIgnore) return NoResult();
  if (old != nullptr && (create.if_exists == IfExists::kFail || old->kind == TableKind::kView)) {
    Fail(kTableExists, "{} already exists. Drop it or choose another name.", QuoteParts(old->FullName()));
  }

  const PlanPtr query = statement.inputs().empty() ? nullptr : session.Analyze(statement.input(), context).plan;
  CatalogTable table = Define(create, query, session, context);
  if (table.kind == TableKind::kManaged) {
    SetManagedLocation(old, session, context.settings(), table);
    StartRows(table, session.catalog(), context.settings());
    if (query != nullptr) {
      RowsOf(table).Append(WithPartitionNulls(InTableOrder(query, table), table, context.settings()), context);
    }
  } else if (query != nullptr) {
    WriteToLocation(table, InTableOrder(query, table), SaveModeOf(create, table), context);
    if (table.tracks_partitions) RecoverFolders(table, context);
  } else {
    CheckFilesOpen(table, context);
  }
  const WriteLock lock = old != nullptr ? LockForWriting(session, *old, context) : nullptr;
  if (old != nullptr) RemoveCacheOf(*old, session, context);
  Commit(session, old, std::move(table));
  return NoResult();
}

PlanPtr RunCreateTable(const Plan& statement, Session& session, QueryContext& context) {
  const CreateTable& create = *statement.As<CreateTable>();
  try {
    return Create(statement, session, context);
  } catch (const QueryError& error) {
    // IF NOT EXISTS is content too if another statement has made the table meanwhile.
    const std::string_view name = error.error_class().name;
    const bool is_taken = name == kTableExists.name || name == kLocationExists.name;
    if (!is_taken || create.if_exists != IfExists::kIgnore ||
        session.catalog().FindTable(create.name, context.settings()) == nullptr)
      throw;
    return NoResult();
  }
}

PlanPtr RunCluster(const Plan& statement, Session& session, QueryContext& context) {
  const auto& [name, columns] = *statement.As<ClusterTable>();
  const CatalogTablePtr old = GetTable(session, name, context);
  if (!old->partition_columns.empty() || old->layout.bucket_count > 0) {
    Fail(kCannotAlter, "Only a table without partitions and buckets can be clustered.");
  }
  CatalogTable table = *old;
  SetLayout({.cluster_columns = columns}, context.settings(), table);
  Commit(session, old, std::move(table));
  return NoResult();
}

const Command kCluster(KindOf<ClusterTable>(), RunCluster);
const Command kCreateTable(KindOf<CreateTable>(), RunCreateTable);

}  // namespace
}  // namespace firesteel::core
