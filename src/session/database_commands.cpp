#include "base/secrets.h"
#include "catalog/names.h"
#include "session/command.h"
#include "session/named_caching.h"
#include "session/redaction.h"
#include "session/tables.h"
#include "session/warehouse.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kSchemaExists{"SCHEMA_ALREADY_EXISTS", "42P06", ErrorKind::kAnalysis};
constexpr ErrorClass kReservedSchema{"RESERVED_DATABASE_NAME", "42939", ErrorKind::kAnalysis};
constexpr ErrorClass kDroppingDefault{"UNSUPPORTED_FEATURE.DROP_DATABASE", "0A000", ErrorKind::kAnalysis};
constexpr ErrorClass kCatalogNotFound{"CATALOG_NOT_FOUND", "42P08", ErrorKind::kAnalysis};

PlanPtr RunCreate(const Plan& statement, Session& session, QueryContext& context) {
  const auto& create = *statement.As<CreateDatabase>();
  Database database{.name = ResolveDatabaseName(create.name, context.settings()),
                    .comment = create.comment,
                    .location = AbsoluteLocation(create.location)};
  CheckNewName(database.name);
  if (database.name == kGlobalViewDatabase)
    Fail(kReservedSchema, "{} is kept for global temporary views.", database.name);
  PutProperties(create.properties, database.properties);
  if (!session.catalog().metastore().AddDatabase(database) && !create.if_not_exists) {
    Fail(kSchemaExists, "The schema {} already exists. Drop it or choose another name.", QuoteName(database.name));
  }
  return NoResult();
}

PlanPtr RunAlter(const Plan& statement, Session& session, QueryContext& context) {
  const auto& alter = *statement.As<AlterDatabase>();
  Database database = session.catalog().GetDatabase(alter.name, context.settings());
  database.comment = alter.comment.value_or(database.comment);
  database.location = AbsoluteLocation(alter.location.value_or(database.location));
  PutProperties(alter.properties, database.properties);
  session.catalog().metastore().UpdateDatabase(std::move(database));
  return NoResult();
}

PlanPtr RunDrop(const Plan& statement, Session& session, QueryContext& context) {
  const auto& drop = *statement.As<DropDatabase>();
  Metastore& metastore = session.catalog().metastore();
  if (drop.if_exists && !metastore.FindDatabase(ResolveDatabaseName(drop.name, context.settings()))) return NoResult();
  const std::string name = session.catalog().GetDatabase(drop.name, context.settings()).name;
  if (name == kDefaultDatabase) Fail(kDroppingDefault, "The default database cannot be dropped.");
  const std::vector<CatalogTablePtr> tables = metastore.ListTables(name);
  if (!drop.cascade && (!tables.empty() || !metastore.ListFunctions(name).empty())) {
    Fail(kSchemaNotEmpty, "The schema {} still has tables, views or functions. Add CASCADE to drop them too.",
         QuoteName(name));
  }
  // One at a time, since each waits for its writers.
  for (const CatalogTablePtr& table : tables) {
    const WriteLock lock = LockForWriting(session, *table, context);
    RemoveCacheOf(*table, session, context);
    Commit(session, table, std::nullopt);
  }
  metastore.RemoveDatabase(name);
  return NoResult();
}

PlanPtr RunUse(const Plan& statement, Session& session, QueryContext& context) {
  const NameParts& name = statement.As<UseDatabase>()->name;
  if (name.size() > 1 || !EqualsIgnoreCase(name.front(), kCatalogName)) {
    session.catalog().set_current_database(session.catalog().GetDatabase(name, context.settings()).name);
  }
  return NoResult();
}

PlanPtr RunUseCatalog(const Plan& statement, Session& /*session*/, QueryContext& /*context*/) {
  const std::string& name = statement.As<UseCatalog>()->name;
  if (!EqualsIgnoreCase(name, kCatalogName)) {
    Fail(kCatalogNotFound, "There is no catalog {}. The only one is {}.", QuoteName(name), kCatalogName);
  }
  return NoResult();
}

std::vector<Value> TextRow(std::string_view first, std::string_view second) {
  return {Value::String(std::string(first)), Value::String(std::string(second))};
}

PlanPtr RunDescribe(const Plan& statement, Session& session, QueryContext& context) {
  const auto& [name, extended] = *statement.As<DescribeDatabase>();
  const Database database = session.catalog().GetDatabase(name, context.settings());
  ResultRows rows{TextRow("Catalog Name", kCatalogName), TextRow("Namespace Name", database.name),
                  TextRow("Comment", database.comment)};
  if (!IsStored(session.catalog())) rows.push_back(TextRow("Lifetime", kLifetimeNote));
  rows.push_back(TextRow("Location", RedactUrls(ShownLocation(database, session.catalog()))));
  if (extended) {
    std::vector<std::string> pairs;
    for (const auto& [key, value] : database.properties) {
      pairs.push_back(Format("({},{})", key, Redact(key, value, context.settings())));
    }
    rows.push_back(TextRow("Properties", pairs.empty() ? "" : Format("({})", JoinText(pairs, ", "))));
  }
  return CommandResult({TextField("info_name"), {.name = "info_value", .type = TypeId::kString}}, rows);
}

PlanPtr RunShow(const Plan& statement, Session& session, QueryContext& context) {
  const auto& [kind, pattern] = *statement.As<ShowNames>();
  if (kind == ShowNames::Kind::kCurrentDatabase) {
    return CommandResult({TextField("catalog"), TextField("namespace")},
                         {TextRow(kCatalogName, context.settings().Get(kCurrentDatabase))});
  }
  ResultRows rows;
  const auto add = [&](const std::string& name) {
    if (MatchesPattern(name, pattern)) rows.push_back({Value::String(name)});
  };
  if (kind == ShowNames::Kind::kCatalogs) {
    add(std::string(kCatalogName));
    return CommandResult({TextField("catalog")}, rows);
  }
  for (const Database& database : session.catalog().metastore().ListDatabases()) add(database.name);
  return CommandResult({TextField("namespace")}, rows);
}

const Command kCreate(KindOf<CreateDatabase>(), RunCreate);
const Command kAlter(KindOf<AlterDatabase>(), RunAlter);
const Command kDrop(KindOf<DropDatabase>(), Retrying<RunDrop>);
const Command kUse(KindOf<UseDatabase>(), RunUse);
const Command kUseCatalog(KindOf<UseCatalog>(), RunUseCatalog);
const Command kDescribe(KindOf<DescribeDatabase>(), RunDescribe);
const Command kShow(KindOf<ShowNames>(), RunShow);

}  // namespace
}  // namespace firesteel::core
