#pragma once

#include <cstdint>
#include <span>

#include "column/vector.h"

namespace firesteel::core::parquet_files {

/// A number for each of `definitions`: the next of `numbers` where that is `not_null`, and elsewhere `filler`.
/// `definitions` must be padded as a Buffer is.
Selection SpreadOverGaps(std::span<const int16_t> definitions, int16_t not_null, const Buffer& numbers,
                         uint32_t filler);

}  // namespace firesteel::core::parquet_files
