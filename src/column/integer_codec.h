#pragma once

#include <cstddef>
#include <span>

#include "column/byte_stream.h"
#include "column/vector.h"

// Signed integers of up to 64 bits, as offsets from their minimum in the fewest whole bytes, or as runs.
namespace firesteel::core {

template <typename T>
void WriteIntegers(std::span<const T> values, ByteWriter& out);

struct DecodedIntegers {
  Buffer values;
  Bounds bounds;
};

template <typename T>
DecodedIntegers ReadIntegers(size_t count, ByteReader& in);

}  // namespace firesteel::core
