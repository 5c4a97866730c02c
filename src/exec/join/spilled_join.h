#pragma once

#include <memory>

#include "exec/join/join_shape.h"
#include "exec/spill/held_rows.h"

namespace firesteel::core {

/// Joins a build side that is on disk, with the columns of JoinShape::Side::Stored(). Both sides are divided by the
/// hash of their keys, and the thread that reads a piece joins it. `filters` go to the probe side.
Stream StartSpilledJoin(const std::shared_ptr<const JoinShape>& shape, HeldRows build_rows, ColumnFilters filters,
                        Executor& executor);

}  // namespace firesteel::core
