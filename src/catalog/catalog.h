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
#include "plan/node.h"

namespace firesteel::core {

inline constexpr ErrorClass kTableOrViewNotFound{"TABLE_OR_VIEW_NOT_FOUND", "42P01", ErrorKind::kAnalysis};

/// The database through which global temporary views are named.
inline constexpr std::string_view kGlobalViewDatabase = "global_temp";

/// What a SQL view was when it was defined. It keeps that shape and meaning when the views beneath it are replaced.
struct ViewDefinition {
  Schema schema;
  std::vector<std::string> query_columns;  ///< The query's own name for each field of `schema`.
  Settings settings;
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

 private:
  mutable std::mutex mutex_;
  std::map<std::string, ViewPtr, std::less<>> views_;
};

/// Everything that one session can name in FROM. Thread-safe.
class Catalog {
 public:
  /// Sessions that are given the same `global_views` see each other's global temporary views.
  explicit Catalog(std::shared_ptr<ViewStore> global_views = std::make_shared<ViewStore>());

  ViewStore& temporary_views() { return temporary_views_; }
  const std::shared_ptr<ViewStore>& global_views() const { return global_views_; }

  /// What `v` or `global_temp.v` names, or nullptr.
  ViewPtr Find(std::span<const std::string> name, const Settings& settings) const;

  /// The same, but throws kTableOrViewNotFound with the nearest names.
  ViewPtr Get(std::span<const std::string> name, const Settings& settings) const;

 private:
  ViewStore temporary_views_;
  std::shared_ptr<ViewStore> global_views_;
};

}  // namespace firesteel::core
