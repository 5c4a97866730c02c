#pragma once

#include <cstddef>

#include "column/vector.h"
#include "sources/parquet/runs.h"

namespace firesteel::core::parquet_files {

/// Reads the dictionary indices of a page. Throws if the page ends early, or an index lies beyond the dictionary.
class IndexDecoder {
 public:
  IndexDecoder() = default;

  /// The first byte is the width in bits.
  IndexDecoder(Buffer bytes, size_t dictionary_size);

  Selection Read(size_t count);

  /// Of the next `count`, those at the ascending `places`. The others are not decoded.
  Selection ReadSome(size_t count, const Selection& places);

  void Skip(size_t count) { ReadSome(count, {}); }

 private:
  Selection Checked(Buffer indices, size_t count) const;

  Buffer bytes_;
  size_t dictionary_size_ = 0;
  RunReader runs_;
};

}  // namespace firesteel::core::parquet_files
