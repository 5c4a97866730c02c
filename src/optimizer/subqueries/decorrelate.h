#pragma once

#include "optimizer/subqueries/correlation.h"

namespace firesteel::core {

/// Rewrites a subquery so that it runs once for all outer rows. Conditions on outer columns are lifted through each
/// node; a node that groups or counts rows gains their inner columns as keys. Only where that is not enough are the
/// outer columns brought in, by a join with their domain.
Decorrelated Decorrelate(const PlanPtr& query, Correlation& correlation);

/// Gives each of `outer`'s rows with the one row of `aggregate`, an Aggregate without keys.
PlanPtr JoinWithAggregate(const PlanPtr& outer, const PlanPtr& aggregate, Correlation& correlation);

/// Whether the node gives any number of rows for each row of its input, with that row's columns and new ones.
bool IsGenerator(const Plan& node);

bool IsGlobalAggregate(const Plan& node);

}  // namespace firesteel::core
