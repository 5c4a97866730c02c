#pragma once

#include <parquet/types.h>

#include <functional>
#include <memory>

#include "base/memory.h"
#include "sources/parquet/library.h"

namespace parquet {
class ColumnChunkMetaData;
class Page;
class PageReader;
class RowGroupReader;
}  // namespace parquet

namespace firesteel::core::parquet_files {

class ChunkStream;

/// Throws unless they lie within the file.
ByteRange BytesOf(const ParquetFile& file, const pq::ColumnChunkMetaData& chunk);

/// The pages of one leaf of one row group.
class Pages {
 public:
  Pages(const ParquetFile& file, pq::RowGroupReader& group, int leaf);
  Pages(Pages&&) noexcept;
  ~Pages();

  /// `skips` is told the entries of each data page, before that is decompressed.
  void SkipIf(std::function<bool(size_t entries)> skips);

  /// nullptr after the last. Its bytes may still be compressed, and last until the next call.
  std::shared_ptr<pq::Page> Next();

  /// What follows the bytes at the start of a page that are never compressed. If it `may_lend`, bytes that compression
  /// left as they were are not copied: they may then have any alignment, and keep much else in memory.
  Buffer Decompress(const pq::Page& page, size_t plain_bytes, bool may_lend) const;

 private:
  std::shared_ptr<ChunkStream> stream_;  ///< nullptr if the library reads the file itself.
  std::unique_ptr<pq::PageReader> reader_;
  /// The codec, if it is one of the two usual ones. The library decompresses the others, into a buffer that we copy.
  pq::Compression::type own_codec_ = pq::Compression::UNCOMPRESSED;
};

}  // namespace firesteel::core::parquet_files
