#pragma once

#include <optional>
#include <string>

#include "plan/table_statements.h"
#include "scheduler/storage_level.h"
#include "session/session.h"

// The cache, for what has a name in the catalog. Call these on a deep stack.
namespace firesteel::core {

/// What a table or view stands for now.
struct NamedPlan {
  PlanPtr plan;
  std::string key;  ///< Its full name.
  bool is_temporary = false;
  /// Whether whatever is cached on top of it goes when it does. As in Spark, not for the view of a DataFrame.
  bool cascades = false;
};

NamedPlan GetNamedPlan(Session& session, const NameParts& name, QueryContext& context);

/// Nothing if the cache is empty, if nothing has the name, or if the view's query no longer works.
std::optional<NamedPlan> FindPlanToUncache(Session& session, const NameParts& name, QueryContext& context);

void Uncache(const NamedPlan& named);

/// Lazy.
void CacheByName(Session& session, const NameParts& name, StorageLevel level, QueryContext& context);

/// Call when a table's rows have changed. What was cached of them is computed anew when it is next used.
void RefreshCacheOf(const CatalogTable& table, Session& session, QueryContext& context);

/// Call before a table or a permanent view is dropped, replaced or changed in shape.
void RemoveCacheOf(const CatalogTable& table, Session& session, QueryContext& context);

}  // namespace firesteel::core
