#pragma once

#include <span>

#include "analyzer/plan_binder.h"

namespace firesteel::core {

/// Spark computes a projection or a filter of local data while it plans, so a rand() or spark_partition_id() there sees
/// one partition. Gives `input` as a node with `exprs` must see it.
PlanPtr AsSeenByRowFunctions(const PlanBinder& query, const PlanPtr& input, std::span<const ExprPtr> exprs);

}  // namespace firesteel::core
