#include "sources/parquet/pages.h"

#include <arrow/io/interfaces.h>
#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>

#include <algorithm>

#include "formats/snappy.h"

namespace firesteel::core::parquet_files {
namespace {

/// The library knows how to make up for the faults of these writers, which misstate a chunk's size or compression.
bool IsFromFaultyWriter(const pq::FileMetaData& footer) {
  return footer.writer_version().VersionLt(pq::ApplicationVersion::PARQUET_816_FIXED_VERSION()) ||
         footer.writer_version().VersionLt(pq::ApplicationVersion::PARQUET_CPP_10353_FIXED_VERSION());
}

std::unique_ptr<pq::PageReader> OpenCompressed(const ParquetFile& file, const pq::ColumnChunkMetaData& chunk) {
  const ByteRange bytes = BytesOf(file, chunk);
  pq::ReaderProperties properties = ReadingProperties();
  return pq::PageReader::Open(
      properties.GetStream(file.bytes, static_cast<int64_t>(bytes.offset), static_cast<int64_t>(bytes.size)),
      chunk.num_values(), pq::Compression::UNCOMPRESSED, properties);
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
  is_snappy_ = chunk->compression() == pq::Compression::SNAPPY && chunk->crypto_metadata() == nullptr &&
               !IsFromFaultyWriter(*file.reader->metadata());
  reader_ = is_snappy_ ? OpenCompressed(file, *chunk) : group.GetColumnPageReader(leaf);
}

Pages::Pages(Pages&&) noexcept = default;
Pages::~Pages() = default;

void Pages::SkipIf(std::function<bool(size_t entries)> skips) {
  reader_->set_data_page_filter(
      [skips = std::move(skips)](const pq::DataPageStats& page) { return skips(page.num_values); });
}

std::shared_ptr<pq::Page> Pages::Next() { return reader_->NextPage(); }

Buffer Pages::Decompress(const pq::Page& page, size_t plain_bytes) const {
  const std::string_view bytes(reinterpret_cast<const char*>(page.data()) + plain_bytes, page.size() - plain_bytes);
  const bool is_plain =
      page.type() == pq::PageType::DATA_PAGE_V2 && !static_cast<const pq::DataPageV2&>(page).is_compressed();
  if (is_snappy_ && !is_plain && !bytes.empty()) {
    std::optional<Buffer> decompressed = DecompressSnappy(bytes);
    if (!decompressed.has_value()) FailCorrupt("a page is not valid Snappy");
    return *std::move(decompressed);
  }
  Buffer copy = Buffer::Allocate(bytes.size());  // The library reuses its buffer, and does not pad it.
  std::ranges::copy(bytes, copy.mutable_data());
  return copy;
}

}  // namespace firesteel::core::parquet_files
