#pragma once

#include "scheduler/storage_level.h"
#include "session/session.h"

// What DataFrames do with the cache. These may be called on any stack.
namespace firesteel::core {

/// Lazy. The rows are kept until Unpersist, or until every session that asked for them has ended.
void Persist(const AnalyzedPlan& frame, StorageLevel level, const Session& session);
void Unpersist(const AnalyzedPlan& frame);

/// kNotStored if it is not cached.
StorageLevel StorageLevelOf(const AnalyzedPlan& frame);

/// The same rows with no history: they are computed once, now if `eager`, and kept for as long as a plan reads them.
AnalyzedPlan Checkpoint(const AnalyzedPlan& frame, bool eager, StorageLevel level, QueryContext& context);

}  // namespace firesteel::core
