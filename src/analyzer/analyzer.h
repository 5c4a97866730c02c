#pragma once

#include <memory>
#include <span>
#include <string>

#include "base/query_context.h"
#include "catalog/catalog.h"
#include "plan/plan.h"

namespace firesteel::core {

struct Relation;

/// Immutable, and cheap to copy.
struct AnalyzedPlan {
  /// Resolved. Its output() has the names, types, nullability and metadata that the user sees.
  PlanPtr plan;
  /// What is needed to go on resolving names above it.
  std::shared_ptr<const Relation> relation;
};

/// Resolves names, checks types and adds casts. Opens the files that `unresolved` reads. Call it on a deep stack.
AnalyzedPlan Analyze(const PlanPtr& unresolved, const Catalog& catalog, QueryContext& context);

/// A leaf for later unresolved plans. It behaves as the plan that was analysed would, but is not analysed again, so
/// it keeps the files and views that it found. It may be used any number of times.
PlanPtr AsLeaf(const AnalyzedPlan& analyzed);

/// Checks the query of CREATE VIEW, and gives the view to store. `name` is as the view would be named in FROM.
/// `columns` is the statement's column list, and may be empty.
View DefineSqlView(std::span<const std::string> name, const PlanPtr& query, std::span<const std::string> columns,
                   const Catalog& catalog, QueryContext& context);

}  // namespace firesteel::core
