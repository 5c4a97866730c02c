#include "sources/parquet/leaf_reader.h"

#include <parquet/column_page.h>
#include <parquet/column_reader.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "column/gather.h"
#include "column/vector_builder.h"
#include "sources/parquet/gaps.h"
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

[[noreturn]] void FailTooShort() { FailCorrupt("a column has fewer rows than its row group"); }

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
      if (rows > 0) FailTooShort();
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

void LeafReader::CatchUp() {
  if (rows_to_skip_ > 0) ForEachSpan(rows_to_skip_, [&](Span span) { SkipValues(CountValues(span)); });
}

Vector LeafReader::Read(size_t rows, Entries* entries) {
  CatchUp();
  std::vector<Vector> pieces;
  ForEachSpan(rows, [&](Span span) {
    if (entries != nullptr) AddEntries(span, *entries);
    pieces.push_back(ReadSpan(span, nullptr));
  });
  return Join(decoder_.type(), pieces);
}

Vector LeafReader::ReadSome(size_t rows, const Selection& wanted) {
  std::vector<Vector> pieces;
  size_t done = 0;
  for (const uint32_t* next = wanted.begin(); next != wanted.end();) {
    const uint32_t first = *next;
    Skip(first - done);
    CatchUp();
    while (next_entry_ == page_entries_) {
      if (!LoadPage()) FailTooShort();
    }
    const uint32_t* const end = std::lower_bound(next, wanted.end(), first + (page_entries_ - next_entry_));
    const auto count = static_cast<size_t>(end - next);
    Buffer places = Buffer::Allocate<uint32_t>(count);
    std::transform(next, end, places.mutable_data<uint32_t>(), [first](uint32_t row) { return row - first; });
    const Selection in_span(std::move(places), count);
    done = end[-1] + size_t{1};
    const Span span{next_entry_, next_entry_ + (done - first)};
    next_entry_ = span.end;
    pieces.push_back(ReadSpan(span, &in_span));
    next = end;
  }
  Skip(rows - done);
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

Vector LeafReader::ReadSpan(Span span, const Selection* wanted) {
  const size_t values = CountValues(span);
  if (values == span.end - span.begin) {
    Vector all = ReadValues(values);
    if (wanted == nullptr) return all;
    return all.is_dictionary() ? all.Select(*wanted) : all.Select(*wanted).Flatten();
  }
  const auto definitions =
      std::span<const int16_t>(page_levels_.definitions).subspan(span.begin, span.end - span.begin);
  if (levels_.exists == 0) return ReadWithNulls(definitions, values, wanted);
  BudgetVector<int16_t> of_slots(definitions.begin(), definitions.end());
  std::erase_if(of_slots, [this](int16_t definition) { return definition < levels_.exists; });  // Empty or NULL lists.
  return of_slots.size() == values ? ReadValues(values) : ReadWithNulls(of_slots, values, nullptr);
}

Vector LeafReader::ReadWithNulls(std::span<const int16_t> definitions, size_t values, const Selection* wanted) {
  const int16_t not_null = levels_.not_null;
  const auto spread = [&](const Buffer& numbers, size_t filler) {
    const Selection all = SpreadOverGaps(definitions, not_null, numbers, static_cast<uint32_t>(filler));
    return wanted != nullptr ? all.Select(*wanted) : all;
  };
  if (!page_values_.exists()) {
    if (dictionary_.size() == dictionary_size_) {
      dictionary_ = Concatenate(decoder_.type(), std::array{dictionary_, Vector::Null(decoder_.type(), 1)});
    }
    return dictionary_.Select(spread(ReadIndices(values), dictionary_size_));
  }
  if (values == 0) return Vector::Null(decoder_.type(), wanted != nullptr ? wanted->size() : definitions.size());
  Buffer places = Buffer::Allocate<uint32_t>(values);
  std::iota(places.mutable_data<uint32_t>(), places.mutable_data<uint32_t>() + values, 0U);
  Buffer nulls = Buffer::Allocate(definitions.size());
  std::ranges::transform(definitions, nulls.mutable_data<uint8_t>(),
                         [not_null](int16_t definition) { return definition != not_null ? 1 : 0; });
  if (wanted != nullptr) nulls = GatherSlots(nulls, 1, *wanted);
  return ReadValues(values).Select(spread(places, 0)).WithMoreNulls(nulls);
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
