#pragma once

#include "exec/join/join_shape.h"
#include "exec/spill/held_rows.h"

namespace firesteel::core {

/// Runs the side, and keeps its Stored() columns.
HeldRows HoldBuildSide(const JoinShape::Side& build, Executor& executor);

}  // namespace firesteel::core
