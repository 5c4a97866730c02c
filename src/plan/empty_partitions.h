#pragma once

#include "plan/plan.h"

namespace firesteel::core {

/// Whether Spark would have the plan's empty partitions too. It has none where it chooses the partitions of a shuffle
/// itself, nor for a source without rows, and functions count on that.
bool KeepsEmptyPartitions(const Plan& plan);

}  // namespace firesteel::core
