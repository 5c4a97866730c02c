#include "session/named_caching.h"

#include "analyzer/relation.h"
#include "catalog/names.h"
#include "scheduler/plan_cache.h"
#include "session/command.h"
#include "session/path_caching.h"
#include "session/tables.h"
#include "session/temporary_views.h"

namespace firesteel::core {
namespace {

/// Whether a view only renames another relation, and so shares its place in the cache.
bool IsOnlyAnAlias(const PlanPtr& plan) {
  const Plan* source = plan.get();
  while (source->Is<Project>()) source = source->input().get();
  return FingerprintOf(*source) == FingerprintOf(*plan);
}

/// A cached external table keeps the files that it had, until it is refreshed. `files` is null to let them go.
void PinFiles(const Catalog& catalog, const CatalogTablePtr& table, TablePtr files) {
  if (table == nullptr || table->kind != TableKind::kExternal || table->rows == files) return;
  auto changed = std::make_shared<CatalogTable>(*table);
  changed->rows = std::move(files);
  catalog.metastore().Exchange(table, changed);
}

std::vector<CatalogTablePtr> PinnedTables(const Catalog& catalog) {
  std::vector<CatalogTablePtr> pinned;
  for (const Database& database : catalog.metastore().ListDatabases()) {
    for (const CatalogTablePtr& table : catalog.metastore().ListTables(database.name)) {
      if (table->kind == TableKind::kExternal && table->rows != nullptr) pinned.push_back(table);
    }
  }
  return pinned;
}

/// Refreshes what is cached of the files below `path`, and caches anew the tables that were cached by name.
void RefreshFiles(const std::string& path, Session& session, QueryContext& context) {
  RefreshReadersOfPath(path, context);
  const std::string folder = AsFolder(path);
  std::vector<std::pair<NameParts, StorageLevel>> again;
  for (const CatalogTablePtr& table : PinnedTables(session.catalog())) {
    const std::string location = AsFolder(table->location);
    if (!location.starts_with(folder) && !folder.starts_with(location)) continue;
    const PlanPtr old = GetNamedPlan(session, table->FullName(), context).plan;
    again.emplace_back(table->FullName(), PlanCache::Get().LevelOf(*old));
    PlanCache::Get().RemoveDependants(*old);
    PinFiles(session.catalog(), table, nullptr);
  }
  for (const auto& [name, level] : again) CacheByName(session, name, level, context);
}

PlanPtr RunCache(const Plan& statement, Session& session, QueryContext& context) {
  const CacheTable& cache = *statement.As<CacheTable>();
  const StorageLevel level = cache.level.has_value() ? ParseStorageLevel(*cache.level) : StorageLevel();
  if (!statement.inputs().empty()) {
    View view{.name = cache.name.front(), .query = AsLeaf(session.Analyze(statement.input(), context))};
    PutTemporaryView(session, std::move(view), /*global=*/false, /*replace=*/false, context);
  }
  CacheByName(session, cache.name, level, context);
  if (!cache.lazy && level.stores()) {
    const PlanPtr no_columns = MakePlan(Project{}, {GetNamedPlan(session, cache.name, context).plan});
    Session::Execute(no_columns, context, [](const Batch& /*batch*/) { return Flow::kEnough; });
  }
  return NoResult();
}

PlanPtr RunUncache(const Plan& statement, Session& session, QueryContext& context) {
  const auto& [name, if_exists] = *statement.As<UncacheTable>();
  const CatalogTablePtr table = FindPermanent(session, name, context);
  if (if_exists && table == nullptr && session.catalog().Find(name, context.settings()) == nullptr) return NoResult();
  const NamedPlan named = GetNamedPlan(session, name, context);
  PlanCache::Get().Remove(*named.plan);
  Uncache(named);
  PinFiles(session.catalog(), table, nullptr);
  return NoResult();
}

PlanPtr RunClear(const Plan& /*statement*/, Session& session, QueryContext& /*context*/) {
  PlanCache::Get().Clear();
  for (const CatalogTablePtr& table : PinnedTables(session.catalog())) PinFiles(session.catalog(), table, nullptr);
  return NoResult();
}

PlanPtr RunRefreshTable(const Plan& statement, Session& session, QueryContext& context) {
  const NameParts& name = statement.As<RefreshTable>()->name;
  const CatalogTablePtr table = FindPermanent(session, name, context);
  if (table != nullptr && table->kind != TableKind::kView) {
    RefreshCacheOf(*table, session, context);
  } else {
    PlanCache::Get().RefreshDependants(*GetNamedPlan(session, name, context).plan);
  }
  return NoResult();
}

PlanPtr RunRefreshPath(const Plan& statement, Session& session, QueryContext& context) {
  RefreshFiles(statement.As<RefreshPath>()->path, session, context);
  return NoResult();
}

const Command kCache(KindOf<CacheTable>(), RunCache);
const Command kUncache(KindOf<UncacheTable>(), RunUncache);
const Command kClear(KindOf<ClearTheCache>(), RunClear);
const Command kRefreshTable(KindOf<RefreshTable>(), RunRefreshTable);
const Command kRefreshPath(KindOf<RefreshPath>(), RunRefreshPath);

}  // namespace

NamedPlan GetNamedPlan(Session& session, const NameParts& name, QueryContext& context) {
  NamedPlan named{.plan = AnalyzeName(session, name, context).relation->plan, .key = NameKey(QuoteParts(name), false)};
  if (const CatalogTablePtr table = FindPermanent(session, name, context)) {
    named.key = QuoteParts(table->FullName());
    named.cascades = table->kind != TableKind::kView || !IsOnlyAnAlias(named.plan);
  } else if (const ViewPtr view = session.catalog().Find(name, context.settings())) {
    named.is_temporary = true;
    named.cascades = view->definition.has_value() && !IsOnlyAnAlias(named.plan);
  }
  return named;
}

std::optional<NamedPlan> FindPlanToUncache(Session& session, const NameParts& name, QueryContext& context) {
  if (PlanCache::Get().IsEmpty()) return std::nullopt;
  try {
    return GetNamedPlan(session, name, context);
  } catch (const QueryError&) {
    context.ThrowIfCancelled();
    return std::nullopt;
  }
}

void Uncache(const NamedPlan& named) {
  if (named.cascades) {
    PlanCache::Get().RemoveDependants(*named.plan);
  } else {
    PlanCache::Get().RemoveNamed(*named.plan, named.key);
  }
}

void CacheByName(Session& session, const NameParts& name, StorageLevel level, QueryContext& context) {
  if (!level.stores()) return;
  const CatalogTablePtr table = FindPermanent(session, name, context);
  if (table != nullptr && table->kind == TableKind::kExternal) PinFiles(session.catalog(), table, table->Open(context));
  const NamedPlan named = GetNamedPlan(session, name, context);
  const bool is_own = named.is_temporary && name.size() == 1;
  const PlanCache::Holder holder = is_own ? PlanCache::Holder{&session} : session.catalog().shared().get();
  PlanCache::Get().Add(named.plan, level, holder, context.settings(), named.key);
}

void RefreshCacheOf(const CatalogTable& table, Session& session, QueryContext& context) {
  if (table.kind == TableKind::kExternal) {
    RefreshFiles(table.location, session, context);
  } else {
    PlanCache::Get().RefreshReadersOf([&](const Table& read) { return &read == table.rows.get(); });
  }
}

void RemoveCacheOf(const CatalogTable& table, Session& session, QueryContext& context) {
  if (table.kind == TableKind::kManaged) {
    PlanCache::Get().RemoveReadersOf([&](const Table& read) { return &read == table.rows.get(); });
  } else if (const std::optional<NamedPlan> named = FindPlanToUncache(session, table.FullName(), context)) {
    Uncache(*named);
  }
}

}  // namespace firesteel::core
