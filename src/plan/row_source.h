#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "plan/table.h"

namespace firesteel::core {

/// Makes the rows [first, first + count), at most kBatchRows of them. Several threads call it at once.
using RowMaker = std::function<Batch(uint64_t first, size_t count)>;

/// A source of rows that can be made in any order. They are divided among `partitions` as Spark divides local data.
std::unique_ptr<Source> MakeRowSource(uint64_t rows, uint32_t partitions, RowMaker make_rows);

}  // namespace firesteel::core
