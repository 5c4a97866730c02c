#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "analyzer/frames.h"
#include "analyzer/scope.h"
#include "plan/plan_nodes.h"

namespace firesteel::core {

class Aggregation;

/// What a projection read. A filter or sort above it may still use those columns.
struct Underlying {
  ScopePtr scope;
  /// Set if the projection aggregated `scope`. Then only its keys, and aggregates of it, can be used.
  std::shared_ptr<const Aggregation> aggregation;
  std::shared_ptr<const Underlying> next;
};

/// A resolved plan with the names that lead into it. Cheap to copy.
struct Relation {
  /// Gives every column of `scope`, in any order and under any name, and perhaps others.
  PlanPtr plan;
  ScopePtr scope;
  std::shared_ptr<const Underlying> underlying;
  FramesPtr frames;
  size_t size = 0;         ///< Roughly the nodes of `plan`, counting a shared subplan each time it is used.
  bool reused = false;     ///< Whether another relation may hold the same column ids.
  bool broadcast = false;  ///< Whether a hint asks the next join to hold it in memory.
};

/// A relation with no history, whose columns are the plan's.
Relation MakeRelation(PlanPtr plan);

/// A plan that gives exactly the visible columns.
PlanPtr VisiblePlan(const Relation& relation);

/// The same rows under a new qualifier, and new names unless `names` is empty. Nothing else shows through.
Relation Qualify(Relation relation, const std::vector<std::string>& qualifier, std::span<const std::string> names = {});

/// `plan`, with `columns` added to what it gives.
PlanPtr AppendColumns(const PlanPtr& plan, std::vector<NamedExpr> columns);

/// `relation` with other visible columns, remembering the old ones as underlying. `computed` defines those that are
/// new.
Relation ReplaceColumns(Relation relation, Columns columns, std::vector<NamedExpr> computed = {});

/// Makes the projections in `plan` pass on the underlying columns that `exprs` read.
PlanPtr ExposeColumns(const PlanPtr& plan, std::span<const ExprPtr> exprs);

/// Gives new ids to all the columns that it defines.
void Renumber(Relation& relation);

/// Gives new column ids where needed, so that `relations` can be the inputs of one node.
void Separate(std::span<Relation> relations);

/// A relation that has the history of all `inputs`, but no plan or scope yet.
Relation Combine(std::span<const Relation> inputs);

}  // namespace firesteel::core
