#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "exec/pipeline.h"

// What operators that hold whole partitions share.
namespace firesteel::core {

uint32_t PartitionCount(const Stream& stream);

/// The first `count` columns.
Batch FirstColumns(const Batch& batch, size_t count);

/// Adds the `chosen` of `rows` to `batches`, in pieces of a usual size that belong to `partition`. Nothing is copied.
void AppendToPartition(const Batch& rows, const Selection& chosen, uint32_t partition, std::vector<Batch>& batches);

}  // namespace firesteel::core
