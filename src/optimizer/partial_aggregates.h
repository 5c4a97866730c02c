#pragma once

#include <functional>
#include <span>
#include <vector>

#include "base/settings.h"
#include "optimizer/size_estimates.h"
#include "plan/plan_nodes.h"

// An aggregation is split into a lower one that gives states and an upper one that merges them. What stands between
// them repeats or drops a state as it would have repeated or dropped each of the state's rows.
namespace firesteel::core {

bool IsSplittable(const AggregateCall& call);

/// Whether `test` holds for each argument and filter.
bool AllOperands(const Aggregate& aggregate, const std::function<bool(const Expr&)>& test);

/// The `needed` columns of `input`, or none if they cannot be grouped early.
std::vector<Attribute> GroupingColumns(const Plan& input, ColumnSet needed);

/// Makes `aggregate` merge states, and returns the one that gives them for `input`. Of each filter, the conjuncts that
/// read other columns stay.
Aggregate Split(Aggregate& aggregate, std::span<const Attribute> keys, const Plan& input, const Settings& settings);

/// The aggregation `node` with a lower one below some of its joins, or nullptr if that would not pay.
PlanPtr AggregateBelowJoins(const PlanPtr& node, SizeEstimator& sizes, const Settings& settings);

/// The aggregation `node` of an Expand, with a lower one that gives the finest groups. nullptr if it cannot have one.
PlanPtr AggregateBelowExpand(const Plan& node, SizeEstimator& sizes, const Settings& settings);

}  // namespace firesteel::core
