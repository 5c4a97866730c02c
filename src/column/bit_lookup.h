#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "column/vector.h"

// Tests many numbers against a bitmap, whose bit n is bit n % 32 of word n / 32.
namespace firesteel::core {

/// The rows whose index has its bit set. `words` must be padded as a Buffer is.
Selection RowsWithBitSet(std::span<const uint32_t> words, const Selection& indices);

/// Writes 1 for each row of a flat vector of integers whose bit `value - min` is set, else 0. Values outside the range
/// take bit `outside`, which is the number of those inside. `flags` must be padded as a Buffer is.
void TestBits(const char* words, int64_t min, uint32_t outside, const Vector& values, uint8_t* flags);

}  // namespace firesteel::core
