#pragma once

#include <functional>
#include <vector>

#include "plan/plan_nodes.h"

namespace firesteel::core {

/// A tree of inner joins, as the relations that it joins and the conjuncts that relate them.
struct JoinGraph {
  Inputs relations;
  std::vector<ExprPtr> conjuncts;  ///< Lower ones first, since they may guard those above.
  /// For each join as it is written, the relations [first, middle) of its left and [middle, end) of its right.
  struct WrittenJoin {
    size_t first = 0;
    size_t middle = 0;
    size_t end = 0;
    bool has_key = false;
  };
  std::vector<WrittenJoin> written;
};

struct JoinReordering {
  /// Whether a join or filter with this predicate may be taken apart.
  std::function<bool(const Expr& predicate)> may_move;
  /// Joins the relations without any condition, or gives nullptr to keep the order. It may exchange the conjuncts for
  /// others that say the same.
  std::function<PlanPtr(JoinGraph& graph)> reorder;
};

/// Offers each tree of three or more relations, inner ones first. The conjuncts of a reordered tree are left in a
/// filter above it, for PushFilters.
PlanPtr ReorderJoins(const PlanPtr& plan, const JoinReordering& reordering);

}  // namespace firesteel::core
