#include "sources/parquet/pages.h"

#include <arrow/io/interfaces.h>
#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>
#define ZSTD_STATIC_LINKING_ONLY  // For ZSTD_decompressBound.
#include <zstd.h>

#include <algorithm>
#include <limits>

#include "formats/snappy.h"
#include "sources/parquet/chunk_stream.h"

namespace firesteel::core::parquet_files {
namespace {

/// The library knows how to make up for the faults of these writers, which misstate a chunk's size or compression.
bool IsFromFaultyWriter(const pq::FileMetaData& footer) {
  return footer.writer_version().VersionLt(pq::ApplicationVersion::PARQUET_816_FIXED_VERSION()) ||
         footer.writer_version().VersionLt(pq::ApplicationVersion::PARQUET_CPP_10353_FIXED_VERSION());
}

/// A page's header tells its size, but the library does not pass on that of a dictionary.
Buffer DecompressZstd(std::string_view bytes, const pq::Page& page) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  const uint64_t most = page.type() == pq::PageType::DICTIONARY_PAGE
                            ? std::numeric_limits<int32_t>::max()
                            : static_cast<const pq::DataPage&>(page).uncompressed_size();
  const uint64_t bound = ZSTD_decompressBound(bytes.data(), bytes.size());
  Buffer room = Buffer::Allocate(bound == ZSTD_CONTENTSIZE_ERROR ? 0 : std::min(bound, most));
  const size_t size = ZSTD_decompressDCtx(context.get(), room.mutable_data(), room.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) FailCorrupt("a page is not valid Zstandard");
  return room.Slice(0, size);
}

}  // namespace

ByteRange BytesOf(const ParquetFile& file, const pq::ColumnChunkMetaData& chunk) {
  int64_t start = chunk.data_page_offset();
  if (chunk.has_dictionary_page() && chunk.dictionary_page_offset() > 0) {
    start = std::min(start, chunk.dictionary_page_offset());
  }
  const int64_t size = chunk.total_compressed_size();
  if (start < 0 || size < 0 || size > file.bytes->GetSize().ValueOr(0) - start) {
    FailCorrupt("a column lies beyond the end of the file");
  }
  return {.offset = static_cast<uint64_t>(start), .size = static_cast<uint64_t>(size)};
}

Pages::Pages(const ParquetFile& file, pq::RowGroupReader& group, int leaf) {
  const std::unique_ptr<pq::ColumnChunkMetaData> chunk = group.metadata()->ColumnChunk(leaf);
  if (chunk->crypto_metadata() != nullptr || IsFromFaultyWriter(*file.reader->metadata())) {
    reader_ = group.GetColumnPageReader(leaf);
    return;
  }
  const pq::Compression::type codec = chunk->compression();
  if (codec == pq::Compression::SNAPPY || codec == pq::Compression::ZSTD) own_codec_ = codec;
  stream_ = std::make_shared<ChunkStream>(*file.input, BytesOf(file, *chunk));
  reader_ = pq::PageReader::Open(stream_, chunk->num_values(),
                                 codec == own_codec_ ? pq::Compression::UNCOMPRESSED : codec, ReadingProperties());
}

Pages::Pages(Pages&&) noexcept = default;
Pages::~Pages() = default;

void Pages::SkipIf(std::function<bool(size_t entries)> skips) {
  reader_->set_data_page_filter(
      [skips = std::move(skips)](const pq::DataPageStats& page) { return skips(page.num_values); });
}

std::shared_ptr<pq::Page> Pages::Next() { return reader_->NextPage(); }

Buffer Pages::Decompress(const pq::Page& page, size_t plain_bytes, bool may_lend) const {
  const std::string_view bytes(reinterpret_cast<const char*>(page.data()) + plain_bytes, page.size() - plain_bytes);
  const bool is_plain =
      page.type() == pq::PageType::DATA_PAGE_V2 && !static_cast<const pq::DataPageV2&>(page).is_compressed();
  std::optional<std::string_view> stored = bytes;
  if (own_codec_ != pq::Compression::UNCOMPRESSED && !is_plain && !bytes.empty()) {
    if (own_codec_ == pq::Compression::ZSTD) return DecompressZstd(bytes, page);
    stored = StoredSnappyBytes(bytes);
  }
  if (!stored.has_value()) {
    std::optional<Buffer> decompressed = DecompressSnappy(bytes);
    if (!decompressed.has_value()) FailCorrupt("a page is not valid Snappy");
    return *std::move(decompressed);
  }
  if (Buffer lent = may_lend && stream_ != nullptr ? stream_->Lend(*stored) : Buffer(); lent.exists()) return lent;
  Buffer copy = Buffer::Allocate(stored->size());  // The library reuses its buffer, and does not pad it.
  std::ranges::copy(*stored, copy.mutable_data());
  return copy;
}

}  // namespace firesteel::core::parquet_files
