#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "column/vector.h"

// The work per row between vectors and Arrow's memory layout.
namespace firesteel::core {

/// One Arrow array. The first buffer is the validity bitmap, which does not exist if nothing is NULL.
struct ArrayBuffers {
  size_t rows = 0;
  size_t null_count = 0;
  std::vector<Buffer> buffers;
  std::vector<ArrayBuffers> children;
};

/// The rows of all `parts`, in order. Slots under NULLs are zero, so no stale memory leaves the process.
ArrayBuffers ToArrayBuffers(const DataType& type, std::vector<Vector> parts, bool large_var_types);

/// A byte for each of `count` bits, from bit `offset` on.
Buffer UnpackBits(const uint8_t* bits, size_t offset, size_t count, bool inverted);

/// The slots for Arrow's values of a fixed-width type other than BOOLEAN.
Buffer SlotsFromArrow(const DataType& type, const uint8_t* values, size_t rows);

/// Row i is the bytes from offsets[i] to offsets[i + 1], which are copied. Offset is int32_t or int64_t.
template <typename Offset>
Vector StringsFromOffsets(const DataType& type, std::span<const Offset> offsets, const char* bytes, Buffer nulls);

}  // namespace firesteel::core
