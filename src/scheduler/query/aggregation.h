#pragma once

#include "scheduler/query/divider.h"

namespace firesteel::core {

/// Each task aggregates its own rows first, so that only states are shuffled.
DividedRows Aggregated(DividedRows rows, Aggregate aggregate, Divider& divider);

}  // namespace firesteel::core
