#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "exec/long_group.h"
#include "exec/morsel_tasks.h"
#include "exec/window/planned_window.h"

namespace firesteel::core {

/// A morsel for each slice of one partition. Passes over all slices, on `threads` threads, first find what each must
/// know of the others, which is a few numbers and states. So the partition need not fit in memory.
std::vector<MorselTask> ComputeInSlices(std::shared_ptr<const PlannedWindow> window, LongGroup partition,
                                        size_t threads, const QueryContext& context);

}  // namespace firesteel::core
