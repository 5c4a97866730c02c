#include "catalog/catalog.h"

#include <utility>

#include "catalog/names.h"
#include "catalog/temporary_objects.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kViewExists{"TEMP_TABLE_OR_VIEW_ALREADY_EXISTS", "42P07", ErrorKind::kAnalysis};
constexpr ErrorClass kTemporaryInPermanent{"INVALID_TEMP_OBJ_REFERENCE", "42K0F", ErrorKind::kAnalysis};
constexpr ErrorClass kTooManyNameParts{"REQUIRES_SINGLE_PART_NAMESPACE", "42K05", ErrorKind::kAnalysis};

std::string KeyOf(std::string_view name, const Settings& settings) {
  return NameKey(name, settings.Get(kCaseSensitive));
}

}  // namespace

void CheckMayUseTemporary(std::string_view kind, std::span<const std::string> name, const Settings& settings) {
  if (!settings.Get(kDefiningPermanentView)) return;
  Fail(kTemporaryInPermanent, "A permanent view or function cannot use the temporary {} {}. Make it temporary too.",
       kind, QuoteParts(name));
}

void ViewStore::Create(View view, bool replace, const Settings& settings) {
  const std::string key = KeyOf(view.name, settings);
  const std::scoped_lock lock(mutex_);
  if (!replace && views_.contains(key)) {
    Fail(kViewExists, "The temporary view {} already exists. Drop it, replace it or choose another name.",
         QuoteName(view.name));
  }
  views_[key] = std::make_shared<View>(std::move(view));
}

bool ViewStore::Drop(std::string_view name, const Settings& settings) {
  const std::scoped_lock lock(mutex_);
  return views_.erase(KeyOf(name, settings)) > 0;
}

ViewPtr ViewStore::Find(std::string_view name, const Settings& settings) const {
  const std::scoped_lock lock(mutex_);
  const auto found = views_.find(KeyOf(name, settings));
  return found == views_.end() ? nullptr : found->second;
}

std::vector<ViewPtr> ViewStore::List() const {
  const std::scoped_lock lock(mutex_);
  std::vector<ViewPtr> views;
  views.reserve(views_.size());
  for (const auto& [key, view] : views_) views.push_back(view);
  return views;
}

void ViewStore::CopyFrom(const ViewStore& original) {
  const std::scoped_lock lock(mutex_, original.mutex_);
  views_ = original.views_;
}

Catalog::Catalog(std::shared_ptr<SharedCatalog> shared) : shared_(std::move(shared)) {}

std::string Catalog::current_database() const {
  const std::scoped_lock lock(mutex_);
  return current_database_;
}

void Catalog::set_current_database(std::string name) {
  const std::scoped_lock lock(mutex_);
  current_database_ = std::move(name);
}

void Catalog::CopyFrom(const Catalog& original) {
  temporary_views_.CopyFrom(original.temporary_views_);
  variables_.CopyFrom(original.variables_);
  functions_.CopyFrom(original.functions_);
  table_functions_.CopyFrom(original.table_functions_);
  set_current_database(original.current_database());
}

ViewPtr Catalog::Find(std::span<const std::string> name, const Settings& settings) const {
  if (settings.Get(kInPermanentView)) return nullptr;
  const bool is_global = name.size() == 2 && KeyOf(name[0], settings) == kGlobalViewDatabase;
  if (name.size() > 1 && !is_global) return nullptr;
  ViewPtr view = (is_global ? *global_views() : temporary_views_).Find(name.back(), settings);
  if (view != nullptr) CheckMayUseTemporary("view", name, settings);
  return view;
}

CatalogTablePtr Catalog::FindTable(std::span<const std::string> name, const Settings& settings) const {
  const TableName place = ResolveTableName(name, settings);
  return metastore().FindTable(place.database, place.name);
}

void Catalog::FailNotFound(std::span<const std::string> name, const Settings& settings) const {
  std::vector<std::vector<std::string>> known;
  for (const ViewPtr& view : temporary_views_.List()) known.push_back({view->name});
  for (const ViewPtr& view : global_views()->List()) known.push_back({std::string(kGlobalViewDatabase), view->name});
  for (const CatalogTablePtr& table : metastore().ListTables(ResolveTableName(name, settings).database)) {
    known.emplace_back(name.begin(), name.end()).back() = table->name;
  }
  Fail(kTableOrViewNotFound, "There is no table or view {}.{}", QuoteParts(name), SuggestQualifiedNames(name, known));
}

Database Catalog::GetDatabase(std::span<const std::string> name, const Settings& settings) const {
  const std::string key = ResolveDatabaseName(name, settings);
  if (std::optional<Database> database = metastore().FindDatabase(key)) return *std::move(database);
  std::vector<std::string> known;
  for (const Database& database : metastore().ListDatabases()) known.push_back(database.name);
  Fail(kSchemaNotFound, "There is no schema {}.{}", QuoteName(key), SuggestNames(key, known));
}

std::string ResolveDatabaseName(std::span<const std::string> name, const Settings& settings) {
  if (name.empty()) return settings.Get(kCurrentDatabase);
  if (name.size() > 2 || (name.size() == 2 && KeyOf(name.front(), settings) != kCatalogName)) {
    Fail(kTooManyNameParts, "{} names no database: the only catalog is {}, and its databases do not nest.",
         QuoteParts(name), kCatalogName);
  }
  return KeyOf(name.back(), settings);
}

TableName ResolveTableName(std::span<const std::string> name, const Settings& settings) {
  return {.database = ResolveDatabaseName(name.first(name.size() - 1), settings), .name = KeyOf(name.back(), settings)};
}

}  // namespace firesteel::core
