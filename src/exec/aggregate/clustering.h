#pragma once

#include <cstddef>
#include <optional>

#include "column/vector.h"

namespace firesteel::core {

/// All rows, with those of one group together and in their order, if that would speed up `calls` aggregates. With few
/// groups each update would wait for the one before, whereas a run of one group keeps its state in registers.
std::optional<Selection> ClusterRows(const Selection& groups, size_t group_count, size_t calls);

}  // namespace firesteel::core
