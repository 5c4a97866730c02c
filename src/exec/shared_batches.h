#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "exec/spill/held_rows.h"

namespace firesteel::core {

/// What ReadShared nodes read.
struct SharedBatches {
  HeldRows rows;
  std::vector<size_t> ordinals;  ///< Of their columns; ascending.
};

/// Starts `plan`, whose ReadShared nodes with this id give `rows`. The stream does not refer to `rows`.
Stream StartSharing(const PlanPtr& plan, int64_t id, const SharedBatches& rows, Executor& executor);

}  // namespace firesteel::core
