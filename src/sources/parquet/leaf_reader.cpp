#include "sources/parquet/leaf_reader.h"

#include <parquet/column_page.h>
#include <parquet/column_reader.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "column/vector_builder.h"
#include "sources/parquet/library.h"

namespace firesteel::core::parquet_files {
namespace {

/// What follows a page's levels. Numbers are used where they lie, so they move back to a multiple of their size.
Buffer Aligned(Buffer page, size_t levels) {
  const size_t size = page.size() - levels;
  const size_t start = levels - (levels % sizeof(int64_t));
  if (start != levels) std::memmove(page.mutable_data() + start, page.data() + levels, size);
  return page.Slice(start, size);
}

/// Whether run-length encoded levels start with at least `count` times `level`.
bool IsOneRun(std::span<const uint8_t> runs, size_t count, int16_t level) {
  uint64_t header = 0;
  for (size_t place = 0; place + 1 < runs.size() && place < sizeof(header); ++place) {
    header |= uint64_t{runs[place] & 0x7FU} << (7 * place);
    if (runs[place] < 0x80) return header % 2 == 0 && header / 2 >= count && runs[place + 1] == level;
  }
  return false;
}

/// The first dictionary's entries keep their places in the later ones.
bool ShareDictionary(std::span<const Vector> pieces) { return std::ranges::all_of(pieces, &Vector::is_dictionary); }

Vector Join(const DataType& type, std::span<const Vector> pieces) {
  if (pieces.size() == 1) return pieces.front();
  if (pieces.empty() || !ShareDictionary(pieces)) return Concatenate(type, pieces);
  BudgetVector<uint32_t> indices;
  for (const Vector& piece : pieces) indices.insert(indices.end(), piece.indices().begin(), piece.indices().end());
  return pieces.back().base().Select(Selection(std::move(indices)));
}

}  // namespace

LeafReader::LeafReader(Pages pages, ValueDecoder decoder, Levels levels)
    : pages_(std::move(pages)), decoder_(std::move(decoder)), levels_(levels) {
  if (levels_.repetition > 0) return;  // The header of such a page need not tell its rows.
  pages_.SkipIf([this](size_t rows) {
    const bool is_skipped = rows <= rows_to_skip_;
    if (is_skipped) rows_to_skip_ -= rows;
    return is_skipped;
  });
}

/// Passes over `rows` rows, counting them down.
template <typename Visit>
void LeafReader::ForEachSpan(size_t& rows, const Visit& visit) {
  const bool repeats = levels_.repetition > 0;
  // A row of a list may go on in the next page, so only the start of the next row shows that it has ended.
  while (rows > 0 || (repeats && next_entry_ == page_entries_)) {
    if (next_entry_ == page_entries_ && !LoadPage()) {
      if (rows > 0) FailCorrupt("a column has fewer rows than its row group");
      return;
    }
    Span span{next_entry_, next_entry_};
    if (repeats) {
      for (; span.end < page_entries_ && (rows > 0 || page_levels_.repetitions[span.end] > 0); ++span.end) {
        if (page_levels_.repetitions[span.end] == 0) --rows;
      }
    } else {
      span.end = std::min(page_entries_, span.begin + rows);
      rows -= span.end - span.begin;
    }
    next_entry_ = span.end;
    if (span.end > span.begin) visit(span);
  }
}

Vector LeafReader::Read(size_t rows, Entries* entries) {
  if (rows_to_skip_ > 0) ForEachSpan(rows_to_skip_, [&](Span span) { SkipValues(CountValues(span)); });
  std::vector<Vector> pieces;
  ForEachSpan(rows, [&](Span span) {
    if (entries != nullptr) AddEntries(span, *entries);
    const size_t count = span.end - span.begin;
    pieces.push_back(CountValues(span) == count ? ReadValues(count) : ReadWithGaps(span));
  });
  return Join(decoder_.type(), pieces);
}

bool LeafReader::LoadPage() {
  while (const std::shared_ptr<pq::Page> page = pages_.Next()) {
    if (page->type() != pq::PageType::DICTIONARY_PAGE) {
      LoadData(static_cast<const pq::DataPage&>(*page));
      return true;
    }
    if (dictionary_.exists()) FailCorrupt("a column has two dictionaries");
    dictionary_size_ = static_cast<const pq::DictionaryPage&>(*page).num_values();
    dictionary_ = decoder_.Decode(pq::Encoding::PLAIN, pages_.Decompress(*page, 0), dictionary_size_);
  }
  return false;
}

void LeafReader::LoadData(const pq::DataPage& page) {
  const bool is_first = page_entries_ == 0;
  page_entries_ = page.num_values();
  next_entry_ = 0;
  next_value_ = 0;
  Buffer bytes;
  if (page.type() == pq::PageType::DATA_PAGE_V2) {
    bytes = pages_.Decompress(page, LoadLevels(page, page.data(), page.size()));
  } else {
    bytes = pages_.Decompress(page, 0);
    if (!std::in_range<int>(bytes.size())) FailCorrupt("a page is too large");
    bytes = Aligned(bytes, LoadLevels(page, bytes.data<uint8_t>(), static_cast<int>(bytes.size())));
  }
  if (is_first && !page_levels_.repetitions.empty() && page_levels_.repetitions.front() != 0) {
    FailCorrupt("a column starts in the middle of a row");
  }
  has_gaps_ = !page_levels_.definitions.empty();
  const size_t values = CountValues({0, page_entries_});
  has_gaps_ = values < page_entries_;
  if (page.encoding() == pq::Encoding::RLE_DICTIONARY || page.encoding() == pq::Encoding::PLAIN_DICTIONARY) {
    if (!dictionary_.exists()) FailCorrupt("a column lacks its dictionary");
    page_values_ = {};
    page_indices_ = IndexDecoder(bytes);
  } else {
    page_values_ = decoder_.Decode(page.encoding(), bytes, values);
  }
}

/// Gives the number of bytes that they take.
size_t LeafReader::LoadLevels(const pq::DataPage& page, const uint8_t* bytes, int byte_count) {
  const int count = page.num_values();
  int offset = 0;
  for (const bool are_repetitions : {true, false}) {
    const int16_t highest = are_repetitions ? levels_.repetition : levels_.not_null;
    pq::LevelDecoder decoder;
    int runs_offset = offset;
    if (page.type() == pq::PageType::DATA_PAGE_V2) {
      const auto& sized = static_cast<const pq::DataPageV2&>(page);
      const int size = are_repetitions ? sized.repetition_levels_byte_length() : sized.definition_levels_byte_length();
      if (size < 0 || size > byte_count - offset) FailCorrupt("a page's levels are longer than the page");
      if (highest > 0) decoder.SetDataV2(size, highest, count, bytes + offset);
      offset += size;
    } else if (highest > 0) {
      const auto& unsized = static_cast<const pq::DataPageV1&>(page);
      const auto encoding = are_repetitions ? unsized.repetition_level_encoding() : unsized.definition_level_encoding();
      offset += decoder.SetData(encoding, highest, count, bytes + offset, byte_count - offset);
      if (offset > byte_count) FailCorrupt("a page's levels are longer than the page");
      runs_offset = encoding == pq::Encoding::RLE ? runs_offset + static_cast<int>(sizeof(int32_t)) : offset;
    }
    BudgetVector<int16_t>& levels = are_repetitions ? page_levels_.repetitions : page_levels_.definitions;
    levels.clear();
    if (highest == 0 || (!are_repetitions && IsOneRun({bytes + runs_offset, bytes + offset}, count, highest))) continue;
    levels.resize(count);
    if (decoder.Decode(count, levels.data()) != count) FailCorrupt("a page has fewer levels than it says");
  }
  return offset;
}

size_t LeafReader::CountValues(Span span) const {
  if (!has_gaps_) return span.end - span.begin;
  const int16_t* const definitions = page_levels_.definitions.data();
  uint32_t count = 0;
  for (size_t entry = span.begin; entry < span.end; ++entry) count += definitions[entry] == levels_.not_null ? 1 : 0;
  return count;
}

void LeafReader::SkipValues(size_t count) {
  if (!page_values_.exists()) page_indices_.Skip(count);
  next_value_ += count;
}

Vector LeafReader::ReadValues(size_t count) {
  if (!page_values_.exists()) return dictionary_.Select({ReadIndices(count), count});
  return page_values_.Slice(std::exchange(next_value_, next_value_ + count), count);
}

Buffer LeafReader::ReadIndices(size_t count) {
  Buffer buffer = Buffer::Allocate<uint32_t>(count);
  const uint32_t highest = page_indices_.Read(buffer.mutable_data<uint32_t>(), count);
  if (count > 0 && highest >= dictionary_size_) FailCorrupt("an index lies beyond its dictionary");
  return buffer;
}

Vector LeafReader::ReadWithGaps(Span span) {
  Buffer null_buffer = Buffer::Allocate(span.end - span.begin);
  Buffer source_buffer = Buffer::Allocate<uint32_t>(span.end - span.begin);
  auto* const nulls = null_buffer.mutable_data<uint8_t>();
  auto* const sources = source_buffer.mutable_data<uint32_t>();
  size_t slots = 0;
  uint32_t values = 0;
  for (const int16_t definition : std::span(page_levels_.definitions).subspan(span.begin, span.end - span.begin)) {
    const bool has_value = definition == levels_.not_null;
    nulls[slots] = has_value ? 0 : 1;
    sources[slots] = has_value ? values : 0;
    values += has_value ? 1 : 0;
    slots += definition >= levels_.exists ? 1 : 0;
  }
  if (values == slots) return ReadValues(values);  // The gaps were all empty or NULL lists.
  if (page_values_.exists()) {
    if (values == 0) return Vector::Null(decoder_.type(), slots);
    return ReadValues(values).Select({source_buffer, slots}).WithMoreNulls(null_buffer);
  }
  if (dictionary_.size() == dictionary_size_) {
    dictionary_ = Concatenate(decoder_.type(), std::array{dictionary_, Vector::Null(decoder_.type(), 1)});
  }
  const Buffer indices = ReadIndices(values);
  for (size_t slot = 0; slot < slots; ++slot) {
    sources[slot] =
        nulls[slot] != 0 ? static_cast<uint32_t>(dictionary_size_) : indices.data<uint32_t>()[sources[slot]];
  }
  return dictionary_.Select({source_buffer, slots});
}

void LeafReader::AddEntries(Span span, Entries& entries) const {
  const auto append = [&](const BudgetVector<int16_t>& from, BudgetVector<int16_t>& to) {
    if (!from.empty()) to.insert(to.end(), from.data() + span.begin, from.data() + span.end);
  };
  if (levels_.not_null > 0 && page_levels_.definitions.empty()) {
    entries.definitions.insert(entries.definitions.end(), span.end - span.begin, levels_.not_null);
  }
  append(page_levels_.definitions, entries.definitions);
  append(page_levels_.repetitions, entries.repetitions);
}

}  // namespace firesteel::core::parquet_files
