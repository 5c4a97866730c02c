#pragma once

#include <cstddef>
#include <string_view>

#include "column/batch.h"

// Columns as compact bytes, for the cache, for spilling and for other processes of the same build. Integers are
// narrowed or run-length encoded, repeated values go into a dictionary, and text is compressed where that halves it.
// Equal values always give equal bytes. The types are not stored.
namespace firesteel::core {

inline constexpr ErrorClass kCorruptBlock{"CORRUPT_DATA_BLOCK", "XX001"};

/// Takes any encoding.
Buffer EncodeVector(const Vector& vector);

/// `bytes` must be exactly what EncodeVector gave. The result may share them, and may have any encoding.
Vector DecodeVector(const DataType& type, size_t rows, const Buffer& bytes);

/// All columns, with the number of rows and a checksum. The position is left out.
Buffer EncodeBatch(const Batch& batch);

/// Throws kCorruptBlock if the bytes were damaged.
Batch DecodeBatch(const Schema& schema, std::string_view bytes);

}  // namespace firesteel::core
