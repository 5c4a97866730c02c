#include "sources/parquet/chunk_writer.h"

#include <arrow/buffer.h>
#include <arrow/util/compression.h>
#include <parquet/column_writer.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "sources/folder_commit.h"

namespace firesteel::core::parquet_files {
namespace {

/// Pages are what the page index skips, and what should stay in the processor's cache.
constexpr size_t kMostEntriesInPage = 20'000;
constexpr size_t kLargestDictionary = size_t{1} << 20U;
constexpr size_t kLargestPage = size_t{3} << 29U;  // Its size must fit 31 bits, even if compression enlarges it.

/// Hadoop reads no LZ4 frame of more than 256 KiB, and the library makes one frame of whatever it is given.
constexpr size_t kLargestHadoopFrame = size_t{128} << 10U;

bool HasHadoopFrames(const arrow::util::Codec* codec) {
  return codec != nullptr && codec->compression_type() == pq::Compression::LZ4_HADOOP;
}

void AppendLevels(std::span<const uint16_t> levels, int16_t highest, PageBytes& out) {
  if (highest == 0) return;
  const size_t start = out.size();
  Extend(out, sizeof(uint32_t));
  AppendRuns(levels, std::bit_width(static_cast<uint16_t>(highest)), out);
  const auto size = static_cast<uint32_t>(out.size() - start - sizeof(uint32_t));
  std::memcpy(out.data() + start, &size, sizeof(size));
}

/// The first entry of the middle row. 0 if there is only one row.
size_t MiddleRowStart(size_t entries, std::span<const int16_t> repetitions) {
  if (repetitions.empty()) return entries / 2;
  size_t entry = 0;
  for (auto rows = std::ranges::count(repetitions, 0) / 2; rows > 0;) rows -= repetitions[++entry] == 0 ? 1 : 0;
  return entry;
}

bool HasIndices(const pq::DataPage& page) { return page.encoding() == pq::Encoding::RLE_DICTIONARY; }

pq::EncodedStatistics WithNulls(pq::EncodedStatistics noted, int64_t nulls, const pq::ColumnDescriptor& leaf) {
  noted.set_null_count(nulls).set_is_signed(leaf.sort_order() == pq::SortOrder::SIGNED);
  return noted;
}

}  // namespace

void ChunkWriter::Add(const Entries& entries, const Vector& values) {
  if (values_ == nullptr) values_ = ValueEncoder::For(leaf_, values.type(), MostDictionaryBytes());
  AddRows(entries.definitions, leaf_.max_repetition_level() > 0 ? entries.repetitions : LevelSpan(),
          ToStored(values, leaf_, options_.calendars));
}

size_t ChunkWriter::MostDictionaryBytes() const {
  if (!options_.uses_dictionaries) return 0;
  return HasHadoopFrames(codec_) ? kLargestHadoopFrame : kLargestDictionary;
}

void ChunkWriter::AddRows(LevelSpan definitions, LevelSpan repetitions, const Vector& stored) {
  const size_t page_bytes = std::min(options_.page_bytes, kLargestPage / 4);
  if (const size_t half = MostPlainBytes(stored) > page_bytes ? MiddleRowStart(definitions.size(), repetitions) : 0) {
    const auto values = static_cast<size_t>(std::ranges::count(definitions.first(half), leaf_.max_definition_level()));
    const size_t repeated = std::min(half, repetitions.size());
    AddRows(definitions.first(half), repetitions.first(repeated), stored.Slice(0, values));
    AddRows(definitions.subspan(half), repetitions.subspan(repeated), stored.Slice(values, stored.size() - values));
    return;
  }
  while (!values_->TryAdd(stored)) {
    EndPage();
    values_->StopDictionary();
  }
  for (const auto& [levels, of_page] : {std::pair(definitions, &definitions_), std::pair(repetitions, &repetitions_)}) {
    of_page->resize(of_page->size() + levels.size());
    std::ranges::copy(levels, of_page->end() - std::ssize(levels));
  }
  value_count_ += stored.size();
  if (definitions_.size() >= kMostEntriesInPage || values_->PageSize() >= page_bytes) EndPage();
}

void ChunkWriter::EndPage() {
  const size_t entries = definitions_.size();
  if (entries == 0) return;
  PageBytes page;
  AppendLevels(repetitions_, leaf_.max_repetition_level(), page);
  AppendLevels(definitions_, leaf_.max_definition_level(), page);
  const auto nulls = static_cast<int64_t>(entries - value_count_);
  pq::EncodedStatistics noted = WithNulls(values_->EndPage(page), nulls, leaf_);
  noted.all_null_value = value_count_ == 0;
  if (std::max(page.size(), entries) > kLargestPage) {
    Fail(kWriteFailed, "A row of a Parquet file can have at most 1.5 GiB in one column.");
  }
  pages_.emplace_back(Compress(page), static_cast<int32_t>(entries),
                      values_->uses_dictionary() ? pq::Encoding::RLE_DICTIONARY : pq::Encoding::PLAIN,
                      pq::Encoding::RLE, pq::Encoding::RLE, std::ssize(page), std::move(noted), rows_);
  compressed_bytes_ += pages_.back().size();
  rows_ += repetitions_.empty() ? static_cast<int64_t>(entries) : std::ranges::count(repetitions_, 0);
  nulls_ += nulls;
  definitions_.clear();
  repetitions_.clear();
  value_count_ = 0;
}

std::shared_ptr<arrow::Buffer> ChunkWriter::Compress(const PageBytes& page) const {
  PageBytes compressed;
  const size_t frame_bytes = HasHadoopFrames(codec_) ? kLargestHadoopFrame : page.size();
  for (size_t done = 0; codec_ != nullptr && done < page.size(); done += frame_bytes) {
    const auto* const frame = reinterpret_cast<const uint8_t*>(page.data() + done);
    const auto size = static_cast<int64_t>(std::min(frame_bytes, page.size() - done));
    const int64_t room = codec_->MaxCompressedLen(size, frame);
    auto* const out = reinterpret_cast<uint8_t*>(Extend(compressed, room));
    PARQUET_ASSIGN_OR_THROW(const int64_t used, codec_->Compress(size, frame, room, out));
    compressed.resize(compressed.size() - (room - used));
  }
  const PageBytes& bytes = codec_ != nullptr ? compressed : page;
  PARQUET_ASSIGN_OR_THROW(std::shared_ptr<arrow::Buffer> kept, arrow::AllocateBuffer(std::ssize(bytes), BudgetPool()));
  std::memcpy(kept->mutable_data(), bytes.data(), bytes.size());
  return kept;
}

int64_t ChunkWriter::WriteTo(pq::PageWriter& writer, pq::ColumnChunkMetaDataBuilder& metadata) && {
  EndPage();
  int64_t bytes = 0;
  const bool has_dictionary = HasIndices(pages_.front());
  if (has_dictionary) {
    PageBytes page;
    page.reserve(1);  // The codecs want an address, even for no bytes.
    const auto entries = static_cast<int32_t>(values_->AppendDictionary(page));
    bytes += writer.WriteDictionaryPage({arrow::Buffer::Wrap(page.data(), page.size()), entries, pq::Encoding::PLAIN});
  }
  for (const pq::DataPageV1& page : pages_) bytes += writer.WriteDataPage(page);
  metadata.SetStatistics(WithNulls(values_->BoundsOfAllPages(), nulls_, leaf_));
  writer.Close(has_dictionary, /*fallback=*/has_dictionary && !HasIndices(pages_.back()));
  return bytes;
}

}  // namespace firesteel::core::parquet_files
