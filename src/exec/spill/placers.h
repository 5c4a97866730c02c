#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "exec/spill/shuffle.h"

namespace firesteel::core {

/// Rows that are equal in the columns `keys` go to the same partition. The hash is not Spark's.
Placer PlaceByHash(std::vector<size_t> keys, uint32_t count);

}  // namespace firesteel::core
