#pragma once

#include <span>
#include <vector>

#include "base/settings.h"
#include "plan/plan.h"

// Each of these joins one subquery with the rows of the query around it. Subqueries inside that one are left.
namespace firesteel::core {

/// Makes `outer` give more columns, and returns what computes the Subquery `expr` from them. As in Spark, where
/// the standard has NULL both IN and NOT IN are false, so it matters whether a NOT applies to `expr`.
ExprPtr JoinForValue(PlanPtr& outer, const Expr& expr, bool is_negated, const Settings& settings);

/// The rows of `outer` for which `expr`, a Subquery for EXISTS or IN, has the value `wanted`. It may give more columns.
PlanPtr JoinAsFilter(const PlanPtr& outer, const Expr& expr, bool wanted, const Settings& settings);

/// `node` is a LateralJoin.
PlanPtr JoinLaterally(const Plan& node, const Settings& settings);

}  // namespace firesteel::core
