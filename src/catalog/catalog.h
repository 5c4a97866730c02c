#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/settings.h"
#include "catalog/function_store.h"
#include "catalog/metastore.h"
#include "catalog/variables.h"
#include "functions/current_database.h"
#include "plan/node.h"

namespace firesteel::core {

inline constexpr ErrorClass kTableOrViewNotFound{"TABLE_OR_VIEW_NOT_FOUND", "42P01", ErrorKind::kAnalysis};
inline constexpr ErrorClass kSchemaNotFound{"SCHEMA_NOT_FOUND", "42704", ErrorKind::kAnalysis};

/// Set in the settings of a permanent view or function, whose query sees nothing temporary.
inline const Setting<bool> kInPermanentView{"spark.firesteel.internal.inPermanentView", "false"};
/// Set while that query is first analysed, so that naming a temporary view is an error.
inline const Setting<bool> kDefiningPermanentView{"spark.firesteel.internal.definingPermanentView", "false"};

/// The database through which global temporary views are named.
inline constexpr std::string_view kGlobalViewDatabase = "global_temp";

/// What a SQL view was when it was defined. It keeps that shape and meaning when the views beneath it are replaced.
struct ViewDefinition {
  Schema schema;
  std::vector<std::string> query_columns;  ///< The query's own name for each field of `schema`.
  Settings settings;
  ViewSchemaMode schema_mode = ViewSchemaMode::kBinding;
};

struct View {
  std::string name;
  /// Unresolved, and analysed at each use. An UnresolvedTable or an analysed leaf keeps the data that it has opened.
  PlanPtr query;
  std::optional<ViewDefinition> definition;  ///< Set by DefineSqlView.
};

using ViewPtr = std::shared_ptr<const View>;

/// Views by name. Names match without case unless the settings say otherwise. Thread-safe.
class ViewStore {
 public:
  /// Throws if the name is taken, unless `replace`.
  void Create(View view, bool replace, const Settings& settings);

  /// Whether there was such a view.
  bool Drop(std::string_view name, const Settings& settings);

  /// nullptr if there is none.
  ViewPtr Find(std::string_view name, const Settings& settings) const;

  /// Ordered by name.
  std::vector<ViewPtr> List() const;

  void CopyFrom(const ViewStore& original);

 private:
  mutable std::mutex mutex_;
  std::map<std::string, ViewPtr, std::less<>> views_;
};

/// What the sessions of one engine have in common.
struct SharedCatalog {
  ViewStore global_views;
  std::unique_ptr<Metastore> metastore = MakeMemoryMetastore();
};

/// Where a table is or would be, as the metastore spells it.
struct TableName {
  std::string database;
  std::string name;
};

/// Everything that one session can name in FROM. Thread-safe.
class Catalog {
 public:
  explicit Catalog(std::shared_ptr<SharedCatalog> shared = std::make_shared<SharedCatalog>());

  ViewStore& temporary_views() { return temporary_views_; }
  ViewStore* global_views() const { return &shared_->global_views; }
  Metastore& metastore() const { return *shared_->metastore; }
  const std::shared_ptr<SharedCatalog>& shared() const { return shared_; }
  VariableStore& variables() { return variables_; }
  const VariableStore& variables() const { return variables_; }
  FunctionStore& functions() { return functions_; }
  const FunctionStore& functions() const { return functions_; }
  FunctionStore& table_functions() { return table_functions_; }
  const FunctionStore& table_functions() const { return table_functions_; }

  /// A query finds it in its settings, as kCurrentDatabase.
  std::string current_database() const;
  void set_current_database(std::string name);

  /// Takes the temporary views, variables, functions and current database that `original` has now.
  void CopyFrom(const Catalog& original);

  /// The temporary view that `v` or `global_temp.v` names, or nullptr.
  ViewPtr Find(std::span<const std::string> name, const Settings& settings) const;

  /// The table or permanent view that `t`, `db.t` or `spark_catalog.db.t` names, or nullptr.
  CatalogTablePtr FindTable(std::span<const std::string> name, const Settings& settings) const;

  /// Throws kTableOrViewNotFound with the nearest names.
  [[noreturn]] void FailNotFound(std::span<const std::string> name, const Settings& settings) const;

  /// What `db` or `spark_catalog.db` names; for no name, the current database. Throws kSchemaNotFound.
  Database GetDatabase(std::span<const std::string> name, const Settings& settings) const;

 private:
  ViewStore temporary_views_;
  VariableStore variables_;
  FunctionStore functions_;
  FunctionStore table_functions_;
  std::shared_ptr<SharedCatalog> shared_;
  mutable std::mutex mutex_;
  std::string current_database_{kDefaultDatabase};  ///< Guarded by mutex_.
};

/// These only spell names out, and throw if one has too many parts.
std::string ResolveDatabaseName(std::span<const std::string> name, const Settings& settings);
TableName ResolveTableName(std::span<const std::string> name, const Settings& settings);

}  // namespace firesteel::core
