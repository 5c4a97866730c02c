#pragma once

#include <deque>
#include <vector>

#include "exec/pipeline.h"

// Sinks that restore the order in which rows would come on one thread.
namespace firesteel::core {

/// Calls `emit` in order, one call at a time. Threads that get too far ahead of it wait. `emit` outlives the sink.
Sink MakeInOrderSink(const BatchCallback& emit);

/// Keeps all batches, copying those that would hold on to much more memory than their rows need.
class BatchCollector {
 public:
  Sink AsSink();
  std::vector<Batch> TakeInOrder();

 private:
  std::deque<std::vector<Batch>> by_consumer_;
};

/// The same rows in vectors that keep nothing else alive.
Batch Compact(const Batch& batch);

}  // namespace firesteel::core
