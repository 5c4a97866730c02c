#pragma once

#include "exec/pipeline.h"

// Sinks that restore the order in which rows would come on one thread.
namespace firesteel::core {

/// Calls `emit` in order, one call at a time. Threads that get too far ahead of it wait. `emit` outlives the sink.
Sink MakeInOrderSink(const BatchCallback& emit);

/// The same rows in vectors that keep nothing else alive.
Batch Compact(const Batch& batch);

}  // namespace firesteel::core
