#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "scheduler/cluster/output_store.h"

namespace firesteel::core {

/// Reads the outputs of one stage for one task: this executor's directly, and the others' in pages, a few peers ahead.
struct OutputReader {
  ExecutorId self;
  const OutputStore& store;
  Peers& peers;
  const messages::Locations& locations;
  const QueryContext& context;

  /// Hears of an output that could not be had, before kFetchFailed is thrown.
  std::function<void(uint32_t task, const std::string& reason)> on_lost;

  /// As StageTask::Read().
  Flow Read(IndexRange tasks, IndexRange partitions, const OutputCallback& consume) const;
};

}  // namespace firesteel::core
