#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "exec/spill/shuffle.h"

// Where repartition() and coalesce() put rows, in one process and on a cluster.
namespace firesteel::core {

/// For Placement::kByNumber.
Placer PlaceByNumber(size_t column, uint32_t count);

/// Where round-robin sends the first row of a partition, so that the new partitions have Spark's sizes.
uint32_t FirstTurn(uint32_t partition, uint32_t count);

/// Fills `partitions` from `turn` on, and gives the next turn.
uint32_t TakeTurns(uint32_t turn, uint32_t count, std::span<uint32_t> partitions);

/// For coalesce(). As in Spark, new partition i starts with old partition i * before / after.
uint32_t MergedPartition(uint32_t partition, uint32_t before, uint32_t after);

}  // namespace firesteel::core
