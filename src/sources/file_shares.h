#pragma once

#include <cstddef>
#include <span>

namespace firesteel::core {

/// The pieces [begin, end) of a file, as FileMorsels numbers them.
struct PieceRange {
  size_t begin = 0;
  size_t end = 0;
};

/// A FileSource that must know when other processes read the rest of its files.
class ReadsShares {
 public:
  virtual ~ReadsShares() = default;

  /// One thread will read these pieces of each file, in order. They outlive the source.
  virtual void ReadOnly(std::span<const PieceRange> pieces) = 0;
};

}  // namespace firesteel::core
