#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// Numbers of `width` bits, at most 32, one after another from the lowest bit on.
namespace firesteel::core::parquet_files {

/// A run of packed numbers holds a multiple of this many.
inline constexpr size_t kPackedGroup = 8;

/// Fills `numbers` from number `first` on, and gives the highest. Both must be padded as a Buffer is.
uint32_t UnpackBits(const uint8_t* packed, size_t width, size_t first, std::span<uint32_t> numbers);

}  // namespace firesteel::core::parquet_files
