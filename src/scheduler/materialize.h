#pragma once

#include "plan/plan.h"
#include "scheduler/block_set.h"

namespace firesteel::core {

/// Runs a plan that is ready to run, and keeps its rows in their partitions and their order.
BlockSet::Lease Materialize(const PlanPtr& prepared, StorageLevel level, QueryContext& context);

}  // namespace firesteel::core
