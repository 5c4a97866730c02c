#pragma once

#include <memory>

#include "exec/join/join_table.h"

namespace firesteel::core {

/// One thread's consumer of the probe side. It gives the pairs and the probe side's lone rows, and marks the build
/// rows that match. The arguments outlive it.
std::unique_ptr<Consumer> MakeProbe(const JoinShape& shape, JoinTable& table, const QueryContext& context,
                                    Consumer& next);

/// A NULL for each of `columns`, `rows` times.
std::vector<Vector> NullColumns(std::span<const Attribute> columns, size_t rows);

}  // namespace firesteel::core
