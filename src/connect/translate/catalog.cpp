// spark.catalog. Each request is answered while it is translated.
#include <spark/connect/relations.pb.h>

#include <algorithm>
#include <mutex>
#include <ranges>
#include <set>

#include "catalog/column_metadata.h"
#include "connect/client_session.h"
#include "connect/translate/sized_strings.h"
#include "connect/translate/tables.h"
#include "session/caching.h"
#include "session/command.h"
#include "session/functions.h"
#include "session/named_caching.h"
#include "session/tables.h"
#include "session/temporary_views.h"
#include "session/warehouse.h"
#include "sql/parser.h"

namespace firesteel::core {
namespace {

using Row = std::vector<Value>;

Value Text(std::string_view text) { return Value::String(std::string(text)); }
Value NoText() { return Value::Null(TypeId::kString); }
Value TextOrNull(const std::optional<std::string>& text) { return text.has_value() ? Text(*text) : NoText(); }
DataType NamespaceType() { return DataType::Array(TypeId::kString); }

Field OptionalText(std::string name) { return {.name = std::move(name), .type = TypeId::kString}; }
Field Flag(std::string name) { return {.name = std::move(name), .type = TypeId::kBoolean, .nullable = false}; }

PlanPtr OneValue(const Value& value) { return CommandResult({{.name = "value", .type = value.type()}}, {{value}}); }
PlanPtr YesOrNo(bool answer) { return OneValue(Value::Boolean(answer)); }

template <typename Request>
std::optional<std::string> PatternOf(const Request& request) {
  return request.has_pattern() ? std::optional<std::string>(request.pattern()) : std::nullopt;
}

/// A name that is not valid SQL is taken as one part.
NameParts ParseLeniently(std::string_view name) {
  try {
    return ParseQualifiedName(name);
  } catch (const QueryError&) {
    return {std::string(name)};
  }
}

template <typename Request>
NameParts DatabaseOf(const Request& request) {
  return request.has_db_name() ? ParseLeniently(request.db_name()) : NameParts();
}

template <typename Request>
NameParts TableOf(const Request& request) {
  if (request.has_db_name()) return {std::string(request.db_name()), std::string(request.table_name())};
  return ParseLeniently(request.table_name());
}

template <typename Request>
NameParts FunctionOf(const Request& request) {
  if (request.has_db_name()) return {std::string(request.db_name()), std::string(request.function_name())};
  return ParseLeniently(request.function_name());
}

PlanPtr Catalogs(const std::optional<std::string>& pattern) {
  ResultRows rows;
  if (MatchesPattern(std::string(kCatalogName), pattern)) rows.push_back({Text(kCatalogName), NoText()});
  return CommandResult({OptionalText("name"), OptionalText("description")}, rows);
}

PlanPtr Databases(const Catalog& catalog, const std::vector<Database>& databases,
                  const std::optional<std::string>& pattern) {
  ResultRows rows;
  for (const Database& database : databases) {
    if (!MatchesPattern(database.name, pattern)) continue;
    rows.push_back(
        {Text(database.name), Text(kCatalogName), Text(database.comment), Text(ShownLocation(database, catalog))});
  }
  return CommandResult(
      {OptionalText("name"), OptionalText("catalog"), OptionalText("description"), OptionalText("locationUri")}, rows);
}

PlanPtr Tables(const std::vector<ListedTable>& tables) {
  ResultRows rows;
  for (const auto& [database, name, permanent] : tables) {
    const Value name_space = Value::FromChildren(NamespaceType(), database.empty() ? Row() : Row{Text(database)});
    if (permanent == nullptr) {
      rows.push_back({Text(name), NoText(), name_space, NoText(), Text("TEMPORARY"), Value::Boolean(true)});
    } else {
      rows.push_back({Text(name), Text(kCatalogName), name_space, TextOrNull(permanent->comment),
                      Text(TableKindName(permanent->kind)), Value::Boolean(false)});
    }
  }
  return CommandResult({OptionalText("name"),
                        OptionalText("catalog"),
                        {.name = "namespace", .type = NamespaceType()},
                        OptionalText("description"),
                        OptionalText("tableType"),
                        Flag("isTemporary")},
                       rows);
}

PlanPtr Functions(const std::vector<NamedFunction>& functions) {
  ResultRows rows;
  for (const NamedFunction& function : functions) {
    const bool is_temporary = function.database.empty();
    rows.push_back(
        {Text(function.name), is_temporary ? NoText() : Text(kCatalogName),
         is_temporary ? Value::Null(NamespaceType()) : Value::FromChildren(NamespaceType(), {Text(function.database)}),
         Text(function.summary), function.java_class.empty() ? NoText() : Text(function.java_class),
         Value::Boolean(is_temporary)});
  }
  return CommandResult({OptionalText("name"),
                        OptionalText("catalog"),
                        {.name = "namespace", .type = NamespaceType()},
                        OptionalText("description"),
                        OptionalText("className"),
                        Flag("isTemporary")},
                       rows);
}

/// The DataFrame that createTable() returns sends its request again with each action, which then only reads the table.
class CreatedTables : public SessionState {
 public:
  using Key = std::pair<int64_t, NameParts>;  ///< The request's plan id, and the table.

  bool Contains(const Key& key) {
    const std::scoped_lock lock(mutex_);
    return keys_.contains(key);
  }

  void Add(const Key& key) {
    const std::scoped_lock lock(mutex_);
    keys_.insert(key);
  }

 private:
  std::mutex mutex_;
  std::set<Key> keys_;
};

class CatalogRequest {
 public:
  CatalogRequest(const pb::RelationCommon& common, Translation& translation)
      : common_(common), translation_(translation), session_(translation.session()), context_(translation.context()) {}

  PlanPtr Answer(const pb::Catalog& request) {
    for (const auto part : {&CatalogRequest::AboutDatabases, &CatalogRequest::AboutTables,
                            &CatalogRequest::AboutFunctions, &CatalogRequest::AboutCache}) {
      if (PlanPtr answer = (this->*part)(request)) return answer;
    }
    return nullptr;
  }

 private:
  const Settings& settings() const { return context_.settings(); }
  Catalog& catalog() const { return session_.catalog(); }

  template <typename Statement>
  PlanPtr Run(Statement statement) {
    RunStatement(MakePlan(std::move(statement)), translation_);
    return NoResult();
  }

  PlanPtr AboutDatabases(const pb::Catalog& request) {
    switch (request.cat_type_case()) {
      case pb::Catalog::kCurrentCatalog:
        return OneValue(Text(kCatalogName));
      case pb::Catalog::kSetCurrentCatalog:
        return Run(UseCatalog{std::string(request.set_current_catalog().catalog_name())});
      case pb::Catalog::kListCatalogs:
        return Catalogs(PatternOf(request.list_catalogs()));
      case pb::Catalog::kCurrentDatabase:
        return OneValue(Text(catalog().current_database()));
      case pb::Catalog::kSetCurrentDatabase:
        return Run(UseDatabase{ParseLeniently(request.set_current_database().db_name())});
      case pb::Catalog::kListDatabases:
        return Databases(catalog(), catalog().metastore().ListDatabases(), PatternOf(request.list_databases()));
      case pb::Catalog::kGetDatabase:
        return Databases(catalog(),
                         {catalog().GetDatabase(ParseLeniently(request.get_database().db_name()), settings())}, {});
      case pb::Catalog::kDatabaseExists: {
        const std::string name = ResolveDatabaseName(ParseLeniently(request.database_exists().db_name()), settings());
        return YesOrNo(catalog().metastore().FindDatabase(name).has_value());
      }
      default:
        return nullptr;
    }
  }

  PlanPtr AboutTables(const pb::Catalog& request) {
    switch (request.cat_type_case()) {
      case pb::Catalog::kListTables:
        return Tables(
            ListTables(session_, DatabaseOf(request.list_tables()), PatternOf(request.list_tables()), context_));
      case pb::Catalog::kGetTable: {
        const NameParts name = TableOf(request.get_table());
        const std::optional<ListedTable> table = FindListed(name);
        if (!table.has_value()) catalog().FailNotFound(name, settings());
        return Tables({*table});
      }
      case pb::Catalog::kTableExists:
        return YesOrNo(FindListed(TableOf(request.table_exists())).has_value());
      case pb::Catalog::kListColumns:
        return Columns(TableOf(request.list_columns()));
      case pb::Catalog::kCreateExternalTable:
        return Create(request.create_external_table(), {});
      case pb::Catalog::kCreateTable: {
        const std::string description(request.create_table().description());
        return Create(request.create_table(), description.empty() ? std::nullopt : std::optional(description));
      }
      case pb::Catalog::kDropTempView:
        return YesOrNo(DropTemporaryView(session_, std::string(request.drop_temp_view().view_name()), false, context_));
      case pb::Catalog::kDropGlobalTempView:
        return YesOrNo(
            DropTemporaryView(session_, std::string(request.drop_global_temp_view().view_name()), true, context_));
      default:
        return nullptr;
    }
  }

  PlanPtr AboutFunctions(const pb::Catalog& request) {
    switch (request.cat_type_case()) {
      case pb::Catalog::kListFunctions:
        return Functions(ListFunctionsOf(catalog(), DatabaseOf(request.list_functions()),
                                         PatternOf(request.list_functions()), settings()));
      case pb::Catalog::kGetFunction:
        return Functions({GetFunctionOf(catalog(), FunctionOf(request.get_function()), settings())});
      case pb::Catalog::kFunctionExists:
        return YesOrNo(FindFunctionOf(catalog(), FunctionOf(request.function_exists()), settings()).has_value());
      default:
        return nullptr;
    }
  }

  PlanPtr AboutCache(const pb::Catalog& request) {
    switch (request.cat_type_case()) {
      case pb::Catalog::kIsCached:
        return YesOrNo(
            StorageLevelOf(AnalyzeName(session_, ParseLeniently(request.is_cached().table_name()), context_)).stores());
      case pb::Catalog::kCacheTable: {
        const pb::CacheTable& cache = request.cache_table();
        const StorageLevel level =
            cache.has_storage_level() ? StorageLevelFromProto(cache.storage_level()) : StorageLevel();
        CacheByName(session_, ParseLeniently(cache.table_name()), level, context_);
        return NoResult();
      }
      case pb::Catalog::kUncacheTable:
        return Run(UncacheTable{ParseLeniently(request.uncache_table().table_name())});
      case pb::Catalog::kClearCache:
        return Run(ClearTheCache{});
      case pb::Catalog::kRefreshTable:
        return Run(RefreshTable{ParseLeniently(request.refresh_table().table_name())});
      case pb::Catalog::kRecoverPartitions:
        return Run(RecoverPartitions{ParseLeniently(request.recover_partitions().table_name())});
      case pb::Catalog::kRefreshByPath:
        return Run(RefreshPath{std::string(request.refresh_by_path().path())});
      default:
        return nullptr;
    }
  }

  std::optional<ListedTable> FindListed(const NameParts& name) const {
    if (catalog().Find(name, settings()) != nullptr) {
      return ListedTable{.database = std::string(name.size() > 1 ? kGlobalViewDatabase : ""), .name = name.back()};
    }
    const CatalogTablePtr table = catalog().FindTable(name, settings());
    if (table == nullptr) return std::nullopt;
    return ListedTable{.database = table->database, .name = table->name, .permanent = table};
  }

  PlanPtr Columns(const NameParts& name) {
    const CatalogTablePtr table = FindPermanent(session_, name, context_);
    const TableLayout layout = table != nullptr ? table->layout : TableLayout();
    const std::vector<std::string> clustered = layout.cluster_columns.value_or(NameParts());
    ResultRows rows;
    for (const Field& column : SchemaOfName(session_, name, context_)) {
      const bool is_partition = table != nullptr && std::ranges::contains(table->partition_columns, column.name);
      rows.push_back({Text(column.name), TextOrNull(FindMetadata(column.metadata, kCommentKey)),
                      Text(column.type.ToString()), Value::Boolean(column.nullable), Value::Boolean(is_partition),
                      Value::Boolean(std::ranges::contains(layout.bucket_columns, column.name)),
                      Value::Boolean(std::ranges::contains(clustered, column.name))});
    }
    return CommandResult({OptionalText("name"), OptionalText("description"), OptionalText("dataType"), Flag("nullable"),
                          Flag("isPartition"), Flag("isBucket"), Flag("isCluster")},
                         rows);
  }

  template <typename Request>
  PlanPtr Create(const Request& request, std::optional<std::string> comment) {
    const NameParts name = ParseLeniently(request.table_name());
    CreateTable create{.name = name,
                       .format = std::string(request.source()),
                       .options = OptionsFromProto(request.options()),
                       .comment = std::move(comment)};
    if (request.has_path()) create.location = request.path();
    if (request.has_schema()) {
      for (const Field& field : SchemaFromProto(request.schema())) create.columns.push_back({.field = field});
      for (const auto& [column, sent] : std::views::zip(create.columns, request.schema().struct_().fields())) {
        column.written_type = SizedTypeSql(sent.data_type());
      }
    }
    auto& created = translation_.client().State<CreatedTables>();
    const CreatedTables::Key key{common_.plan_id(), name};
    if (!common_.has_plan_id() || !created.Contains(key)) Run(std::move(create));
    created.Add(key);
    return MakePlan(UnresolvedRelation{name});
  }

  const pb::RelationCommon& common_;
  Translation& translation_;
  Session& session_;
  QueryContext& context_;
};

PlanPtr TranslateCatalog(const pb::Relation& relation, Translation& translation) {
  return CatalogRequest(relation.common(), translation).Answer(relation.catalog());
}

const RelationTranslator kCatalog(pb::Relation::kCatalog, TranslateCatalog);

}  // namespace
}  // namespace firesteel::core
