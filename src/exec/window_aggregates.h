#pragma once

#include <vector>

#include "base/query_context.h"
#include "exec/window_frames.h"
#include "functions/aggregate_function.h"

namespace firesteel::core {

/// For each row, the aggregate of `arguments` over its frame, in O(n log n) updates and merges at most. If `filter`
/// exists, only rows for which it is true count. `frames` are as FindFrames gives them.
Vector AggregateOverFrames(const AggregateBinding& aggregate, std::vector<Vector> arguments, const Vector& filter,
                           RangeTable frames, const QueryContext& context);

}  // namespace firesteel::core
