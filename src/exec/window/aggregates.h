#pragma once

#include <vector>

#include "base/query_context.h"
#include "exec/window/frames.h"
#include "functions/aggregate_function.h"

namespace firesteel::core {

/// What frames are made of.
struct FrameItems {
  std::vector<Vector> arguments;  ///< Or one column of states, which the aggregate made.
  bool are_states = false;
  Vector filter;   ///< If it exists, only rows for which it is true count.
  Vector earlier;  ///< If it exists, one state that comes before every frame. These then all begin at zero.

  /// Leaves only the rows that count, and gives their old numbers.
  Selection ApplyFilter();
};

/// For each frame, its aggregate, in O(n log n) updates and merges at most. `frames` are as MakeFrames gives them.
Vector AggregateOverFrames(const AggregateBinding& aggregate, FrameItems items, RangeTable frames,
                           const QueryContext& context);

}  // namespace firesteel::core
