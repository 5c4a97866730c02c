#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/query_context.h"
#include "sources/file_listing.h"

namespace firesteel::core {

/// Lets tests cut small files into many pieces. 0 leaves the size to the format.
inline const Setting<int64_t> kTestChunkBytes{"spark.firesteel.test.fileChunkBytes", "0"};

/// Cuts a run of files into morsels, and groups these into partitions of about the size that Spark would choose.
class FileMorsels {
 public:
  static constexpr uint64_t kWholeFiles = uint64_t{1} << 62U;

  /// The bytes [begin, end) of a file, which are its piece number `piece`.
  struct Morsel {
    size_t file;
    size_t piece;
    uint64_t begin;
    uint64_t end;
  };

  /// An empty file has no morsel, and a compressed one is never cut.
  FileMorsels(std::span<const ListedFile> files, uint64_t morsel_bytes, const QueryContext& context);

  size_t size() const { return first_morsels_.back(); }
  size_t CountIn(size_t file) const { return first_morsels_[file + 1] - first_morsels_[file]; }
  Morsel operator[](size_t morsel) const;

  uint32_t PartitionCount() const { return size() == 0 ? 1 : PartitionOf(size() - 1) + 1; }
  uint32_t PartitionOf(size_t morsel) const;

  /// The bytes around a morsel that Spark would read as one block.
  Morsel BlockOf(size_t morsel) const;

 private:
  std::span<const ListedFile> files_;
  uint64_t morsel_bytes_;
  uint64_t partition_bytes_ = 1;
  std::vector<size_t> first_morsels_{0};
  std::vector<uint64_t> file_offsets_;  ///< Each file counts as its size and the cost of opening it.
};

}  // namespace firesteel::core
