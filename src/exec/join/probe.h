#pragma once

#include <memory>

#include "exec/join/join_table.h"

namespace firesteel::core {

/// One thread's consumer of the probe side. It gives the pairs and the probe side's lone rows, and marks the build
/// rows that match. The arguments outlive it.
std::unique_ptr<Consumer> MakeProbe(const JoinShape& shape, JoinTable& table, const QueryContext& context,
                                    Consumer& next);

/// Those of the build rows [first, first + count) that the join gives on their own, once all probing has ended.
Batch LoneBuildRows(const JoinShape& shape, JoinTable& table, size_t first, size_t count);

}  // namespace firesteel::core
