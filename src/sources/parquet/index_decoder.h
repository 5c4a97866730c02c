#pragma once

#include <cstddef>
#include <cstdint>

#include "base/memory.h"

namespace firesteel::core::parquet_files {

/// Reads the dictionary indices of a page: runs of one value, and runs of bit-packed groups of eight.
class IndexDecoder {
 public:
  IndexDecoder() = default;

  /// The first byte is the width in bits.
  explicit IndexDecoder(Buffer bytes);

  /// Gives the highest. Throws if the page ends first. `indices` must be padded.
  uint32_t Read(uint32_t* indices, size_t count);
  void Skip(size_t count);

 private:
  void StartRun();

  Buffer bytes_;
  size_t next_run_ = 1;
  size_t width_ = 0;

  size_t run_size_ = 0;
  size_t run_done_ = 0;
  const uint8_t* packed_ = nullptr;  ///< nullptr in a run of one value.
  uint32_t repeated_ = 0;
};

}  // namespace firesteel::core::parquet_files
