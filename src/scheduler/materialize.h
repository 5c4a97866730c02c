#pragma once

#include "plan/plan.h"
#include "scheduler/block_set.h"

namespace firesteel::core {

/// Runs a plan that is ready to run, and keeps its rows, as `schema`, in their partitions and their order.
BlockSet::Lease Materialize(const PlanPtr& prepared, const Schema& schema, StorageLevel level,
                            std::shared_ptr<ScratchFile> file, QueryContext& context);

/// Waits for a lock that another query may hold for long, and stays cancellable.
std::unique_lock<std::timed_mutex> WaitForTurn(std::timed_mutex& mutex, const QueryContext& context);

}  // namespace firesteel::core
