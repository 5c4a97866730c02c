#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "column/key_encoder.h"
#include "exec/spill/shuffle.h"

namespace firesteel::core {

/// Rows that are equal in the columns `keys` go to the same partition. The hash is not Spark's.
Placer PlaceByHash(std::vector<size_t> keys, uint32_t count);

/// What becomes of rows whose keys are equal.
enum class Ties : uint8_t {
  kTogether,
  kInOrder,  ///< They may fill several partitions, so that no key makes one too large.
};

/// At most `count` ranges of the columns `keys`, found from a sample of `rows`, which are the rows to be placed.
Placer PlaceByRange(const HeldRows& rows, std::span<const size_t> keys, std::span<const SortDirection> directions,
                    uint32_t count, Ties ties, const QueryContext& context);

}  // namespace firesteel::core
