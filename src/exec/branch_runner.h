#pragma once

#include "exec/executor.h"

namespace firesteel::core {

/// Runs one branch into `sink` on the query's threads, numbering its partitions and morsels from `first`. The sink's
/// time goes to `sink_metrics`, if that is not null. Gives kEnough if the sink did.
Flow RunBranch(const Branch& branch, Position first, const Sink& sink, OperatorMetrics* sink_metrics,
               QueryContext& context);

}  // namespace firesteel::core
