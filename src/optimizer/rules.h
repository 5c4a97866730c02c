#pragma once

#include "base/settings.h"
#include "optimizer/size_estimates.h"
#include "plan/plan.h"

// Each rule is one pass over a whole plan. optimizer.cpp puts them in order.
namespace firesteel::core {

/// Folds constants, and simplifies AND, OR, NOT, CASE, COALESCE and casts.
PlanPtr SimplifyExpressions(const PlanPtr& plan, const Settings& settings);

/// Drops filters that keep every row. It reads nothing for a filter or limit that keeps none, or for what is then
/// empty.
PlanPtr RemoveTrivialFilters(const PlanPtr& plan, const Settings& settings);

/// Merges neighbouring projections where nothing is then computed twice, and drops those that change nothing.
PlanPtr CollapseProjects(const PlanPtr& plan, const Settings& settings);

/// Turns a union of unions into one.
PlanPtr CollapseUnions(const PlanPtr& plan, const Settings& settings);

/// Computes, carries and scans only the columns that something reads.
PlanPtr PruneColumns(const PlanPtr& plan, const Settings& settings);

/// Moves each conjunct of each filter and join condition as far down as it may go.
PlanPtr PushFilters(const PlanPtr& plan, const Settings& settings);

/// Reorders inner joins that would make a cross product. Leaves their conditions in a filter, for PushFilters.
PlanPtr AvoidCrossProducts(const PlanPtr& plan, const Settings& settings);

/// Computes once the aggregations, windows and small inputs of aggregations that differ at most in a filter and in
/// their columns, as the uses of a WITH query do.
PlanPtr ShareSimilarPlans(const PlanPtr& plan, const Settings& settings, SizeEstimator& sizes);

/// Moves a semi or anti join down to the one table of an inner join that it tests, unless that has many more rows.
PlanPtr PushSemiJoins(const PlanPtr& plan, const Settings& settings, SizeEstimator& sizes);

/// Reorders inner joins of large tables into the tree that is estimated to be cheapest. Their conditions, likewise.
PlanPtr OrderJoinsByCost(const PlanPtr& plan, const Settings& settings, SizeEstimator& sizes);

/// Moves limits down, and turns a sort under a limit into a top-N.
PlanPtr PushLimits(const PlanPtr& plan, const Settings& settings);

PlanPtr RemoveUnobservedSorts(const PlanPtr& plan, const Settings& settings);

/// Drops each repartition, coalesce and sort within partitions whose effect nothing above it can see.
PlanPtr RemoveUnobservedRepartitions(const PlanPtr& plan, const Settings& settings);

/// Aggregates the large side of a join by its join keys first, so that the join sees a row for each key.
/// Likewise, grouping sets are computed from the finest groups.
PlanPtr AggregateEarly(const PlanPtr& plan, const Settings& settings, SizeEstimator& sizes);

/// Chooses the side of each join to hold in memory, unless a hint has: the smaller, or the one whose keys spare more
/// work.
PlanPtr ChooseBuildSides(const PlanPtr& plan, const Settings& settings, SizeEstimator& sizes);

}  // namespace firesteel::core
