#include "session/tables.h"

#include <re2/re2.h>

#include <utility>

#include "analyzer/inserts.h"
#include "analyzer/scope.h"
#include "catalog/column_metadata.h"
#include "catalog/names.h"
#include "functions/query_clock.h"
#include "plan/unresolved_plans.h"
#include "session/string_columns.h"
#include "session/warehouse.h"
#include "session/warehouse_table.h"
#include "sources/hive/options.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kInvalidName{"INVALID_SCHEMA_OR_RELATION_NAME", "42602", ErrorKind::kAnalysis};
constexpr ErrorClass kChangedMeanwhile{"CONCURRENT_TABLE_CHANGE", "40001"};

[[noreturn]] void FailChangedMeanwhile(const CatalogTable& table) {
  Fail(kChangedMeanwhile, "Another statement changed {} while this one ran, so this one did nothing. Run it again.",
       QuoteParts(table.FullName()));
}

bool Evolves(const CatalogTable& table) {
  if (table.kind != TableKind::kView) return false;
  const ViewSchemaMode mode = table.view->definition->schema_mode;
  return mode == ViewSchemaMode::kTypeEvolution || mode == ViewSchemaMode::kEvolution;
}

}  // namespace

AnalyzedPlan AnalyzeName(const Session& session, const NameParts& name, QueryContext& context) {
  return session.Analyze(MakePlan(UnresolvedRelation{name}), context);
}

Schema SchemaOfName(Session& session, const NameParts& name, QueryContext& context) {
  const CatalogTablePtr table = FindPermanent(session, name, context);
  if (table != nullptr && !Evolves(*table)) return table->schema;
  try {
    return SchemaOf(AnalyzeName(session, name, context).plan->output());
  } catch (const QueryError& error) {
    // A view whose query no longer works can still be described.
    if (table == nullptr || error.error_class().kind != ErrorKind::kAnalysis) throw;
    return table->schema;
  }
}

std::string_view TableKindName(TableKind kind) {
  if (kind == TableKind::kView) return "VIEW";
  return kind == TableKind::kManaged ? "MANAGED" : "EXTERNAL";
}

CatalogTablePtr FindPermanent(Session& session, const NameParts& name, const QueryContext& context) {
  const Catalog& catalog = session.catalog();
  return catalog.Find(name, context.settings()) != nullptr ? nullptr : catalog.FindTable(name, context.settings());
}

CatalogTablePtr GetPermanent(Session& session, const NameParts& name, const QueryContext& context) {
  if (CatalogTablePtr table = FindPermanent(session, name, context)) return table;
  if (session.catalog().Find(name, context.settings()) == nullptr)
    session.catalog().FailNotFound(name, context.settings());
  Fail(kExpectedTable, "{} is a temporary view, which this statement does not take.", QuoteParts(name));
}

CatalogTablePtr GetTable(Session& session, const NameParts& name, const QueryContext& context) {
  CatalogTablePtr table = GetPermanent(session, name, context);
  if (table->kind == TableKind::kView)
    Fail(kExpectedTable, "{} is a view, but this statement needs a table.", QuoteParts(name));
  return table;
}

void CheckNewName(const std::string& name) {
  static const RE2 kValid(R"(\w+)");
  if (!RE2::FullMatch(name, kValid)) {
    Fail(kInvalidName, "{} cannot name a table or schema: use only letters, digits and underscores.", QuoteName(name));
  }
}

CatalogTable NewCatalogEntry(Session& session, const NameParts& name, const QueryContext& context) {
  const TableName place = ResolveTableName(name, context.settings());
  CheckNewName(place.name);
  session.catalog().GetDatabase({&place.database, 1}, context.settings());
  return {.database = place.database, .name = place.name, .created_micros = context.settings().Get(kQueryStartMicros)};
}

void Commit(Session& session, const CatalogTablePtr& removed, std::optional<CatalogTable> added) {
  const CatalogTablePtr entry = added.has_value() ? std::make_shared<CatalogTable>(*std::move(added)) : nullptr;
  Metastore& metastore = session.catalog().metastore();
  if (metastore.Exchange(removed, entry)) return;
  const bool takes_new_name = entry != nullptr && (removed == nullptr || removed->name != entry->name);
  if (takes_new_name && metastore.FindTable(entry->database, entry->name) != nullptr) {
    Fail(kTableExists, "{} already exists. Drop it or choose another name.", QuoteParts(entry->FullName()));
  }
  FailChangedMeanwhile(removed != nullptr ? *removed : *entry);
}

PlanPtr RunUntilUndisturbed(Command::Run run, const Plan& statement, Session& session, QueryContext& context) {
  while (true) {
    try {
      return run(statement, session, context);
    } catch (const QueryError& error) {
      if (error.error_class().name != kChangedMeanwhile.name) throw;
      context.ThrowIfCancelled();
    }
  }
}

void UpdateEntry(Session& session, const CatalogTable& table, const std::function<void(CatalogTable&)>& change) {
  Metastore& metastore = session.catalog().metastore();
  while (const CatalogTablePtr current = metastore.FindTable(table.database, table.name)) {
    if (current->created_micros != table.created_micros) return;
    const auto changed = std::make_shared<CatalogTable>(*current);
    change(*changed);
    if (metastore.Exchange(current, changed)) return;
  }
}

const WritableTable& RowsOf(const CatalogTable& managed) { return dynamic_cast<const WritableTable&>(*managed.rows); }

void StartRows(CatalogTable& managed, const Catalog& catalog, const Settings& settings) {
  if (managed.location.empty()) {
    managed.rows = std::make_shared<StoredTable>(managed.schema, settings);
  } else {
    managed.rows = WarehouseTable::NewDraft(managed, FoldersOf(catalog), settings);
  }
}

WriteLock LockForWriting(Session& session, const CatalogTable& table, const QueryContext& context) {
  if (table.kind != TableKind::kManaged) return {};
  WriteLock lock = RowsOf(table).LockForWriting(context);
  const CatalogTablePtr current = session.catalog().metastore().FindTable(table.database, table.name);
  if (current == nullptr || current->rows != table.rows) FailChangedMeanwhile(table);
  return lock;
}

Field DefineColumn(const ColumnDefinition& column, Session& session, QueryContext& context) {
  // As in Spark, whose file formats cannot promise otherwise, everything in a table may be NULL.
  Field field{.name = column.field.name, .type = column.field.type.AsNullable(), .metadata = column.field.metadata};
  if (column.comment.has_value()) SetMetadata(field.metadata, kCommentKey, column.comment);
  RecordLengths(column.written_type, field);
  CheckStorableCollations(field, context.settings());
  if (column.default_sql.has_value()) {
    SetMetadata(field.metadata, kDefaultKey, column.default_sql);
    DefaultOf(field, session.catalog(), context);
  }
  return field;
}

void UseSerdeTypes(CatalogTable& table) {
  if (!hive_files::HasOnlyStrings(table.format, table.options)) return;
  for (Field& column : std::span(table.schema).first(table.schema.size() - table.partition_columns.size())) {
    if (column.type.Is(TypeId::kString)) continue;
    column.type = TypeId::kString;
    SetMetadata(column.metadata, kSizedTypeKey, std::nullopt);
  }
}

void CheckDistinctColumns(const Schema& schema, const Settings& settings) {
  std::vector<std::string> names;
  for (const Field& column : schema) names.push_back(column.name);
  CheckDistinctNames(names, settings.Get(kCaseSensitive));
}

void PutProperties(const std::vector<Option>& given, Properties& properties) {
  for (const auto& [key, value] : given) properties[key] = value;
}

std::string DeclaredType(const Field& column) {
  return FindMetadata(column.metadata, kSizedTypeKey).value_or(column.type.ToString());
}

bool MatchesPattern(const std::string& name, const std::optional<std::string>& pattern) {
  if (!pattern.has_value()) return true;
  // Spark reads it as a regular expression, and one that is malformed matches nothing.
  RE2::Options options(RE2::Quiet);
  options.set_case_sensitive(false);
  std::string expression(Trim(*pattern));
  RE2::GlobalReplace(&expression, R"(\*)", ".*");
  return RE2::FullMatch(name, RE2(expression, options));
}

std::vector<ListedTable> ListTables(Session& session, const NameParts& database,
                                    const std::optional<std::string>& pattern, const QueryContext& context) {
  Catalog& catalog = session.catalog();
  const Settings& settings = context.settings();
  std::vector<ListedTable> listed;
  const auto add_views = [&](const ViewStore& store, std::string_view in_database) {
    for (const ViewPtr& view : store.List()) {
      listed.push_back(
          {.database = std::string(in_database), .name = NameKey(view->name, settings.Get(kCaseSensitive))});
    }
  };
  if (ResolveDatabaseName(database, settings) == kGlobalViewDatabase) {
    add_views(*catalog.global_views(), kGlobalViewDatabase);
  } else {
    for (const CatalogTablePtr& table : catalog.metastore().ListTables(catalog.GetDatabase(database, settings).name)) {
      listed.push_back({.database = table->database, .name = table->name, .permanent = table});
    }
  }
  add_views(catalog.temporary_views(), "");
  std::erase_if(listed, [&](const ListedTable& table) { return !MatchesPattern(table.name, pattern); });
  return listed;
}

}  // namespace firesteel::core
