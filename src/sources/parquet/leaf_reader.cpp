#include "sources/parquet/leaf_reader.h"

#include <parquet/column_page.h>
#include <parquet/column_reader.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "column/gather.h"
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
  size_t size = 0;
  for (const Vector& piece : pieces) size += piece.size();
  BudgetVector<uint32_t> indices(size);
  uint32_t* next = indices.data();
  for (const Vector& piece : pieces) next = std::ranges::copy(piece.indices(), next).out;
  return pieces.back().base().Select(Selection(std::move(indices)));
}

Selection Shifted(const Selection& numbers, int64_t change) {
  if (change == 0) return numbers;
  Buffer shifted = Buffer::Allocate<uint32_t>(numbers.size());
  std::ranges::transform(numbers, shifted.mutable_data<uint32_t>(),
                         [step = static_cast<uint32_t>(change)](uint32_t number) { return number + step; });
  return {std::move(shifted), numbers.size()};
}

bool HasIndices(const pq::DataPage& page) {
  return page.encoding() == pq::Encoding::RLE_DICTIONARY || page.encoding() == pq::Encoding::PLAIN_DICTIONARY;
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
      rows -= span.size();
    }
    next_entry_ = span.end;
    if (span.size() > 0) visit(span);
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
  for (size_t next = 0; next < wanted.size();) {
    // Whole pages may lie before the next wanted row.
    if (rows_to_skip_ + (wanted[next] - done) >= page_entries_ - next_entry_) {
      Skip(wanted[next] - done);
      done = wanted[next];
    }
    CatchUp();
    while (next_entry_ == page_entries_) {
      if (!LoadPage()) FailTooShort();
    }
    const size_t page_end = done + (page_entries_ - next_entry_);
    const size_t end = std::lower_bound(wanted.begin() + next, wanted.end(), page_end) - wanted.begin();
    const Selection in_span = Shifted(wanted.Slice(next, end - next), -static_cast<int64_t>(done));
    const Span span{next_entry_, next_entry_ + (std::min(rows, page_end) - done)};
    next_entry_ = span.end;
    done += span.size();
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
    dictionary_ =
        decoder_.Decode(pq::Encoding::PLAIN, pages_.Decompress(*page, 0, /*may_lend=*/false), dictionary_size_);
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
    bytes = pages_.Decompress(page, LoadLevels(page, page.data(), page.size()), HasIndices(page));
  } else {
    bytes = pages_.Decompress(page, 0, HasIndices(page));
    if (!std::in_range<int>(bytes.size())) FailCorrupt("a page is too large");
    const size_t levels = LoadLevels(page, bytes.data<uint8_t>(), static_cast<int>(bytes.size()));
    bytes = HasIndices(page) ? bytes.Slice(levels, bytes.size() - levels) : Aligned(bytes, levels);
  }
  if (is_first && !page_levels_.repetitions.empty() && page_levels_.repetitions.front() != 0) {
    FailCorrupt("a column starts in the middle of a row");
  }
  const size_t values = CountValues({0, page_entries_});
  if (values == page_entries_) presence_.reset();
  if (HasIndices(page)) {
    if (!dictionary_.exists()) FailCorrupt("a column lacks its dictionary");
    page_values_ = {};
    page_indices_ = IndexDecoder(bytes, dictionary_size_);
  } else {
    page_values_ = decoder_.Decode(page.encoding(), bytes, values);
  }
}

/// Gives the number of bytes that they take.
size_t LeafReader::LoadLevels(const pq::DataPage& page, const uint8_t* bytes, int byte_count) {
  const int count = page.num_values();
  int offset = 0;
  presence_.reset();
  for (const bool are_repetitions : {true, false}) {
    const int16_t highest = are_repetitions ? levels_.repetition : levels_.not_null;
    pq::LevelDecoder decoder;
    std::optional<int> runs_offset = offset;  // Unset for the oldest encoding, which has no runs.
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
      runs_offset = encoding == pq::Encoding::RLE ? std::optional<int>(*runs_offset + sizeof(int32_t)) : std::nullopt;
    }
    BudgetVector<int16_t>& levels = are_repetitions ? page_levels_.repetitions : page_levels_.definitions;
    levels.clear();
    if (highest == 0) continue;
    if (!are_repetitions && runs_offset.has_value()) {
      const std::span runs(bytes + *runs_offset, bytes + offset);
      if (IsOneRun(runs, count, highest)) continue;
      if (highest == 1 && levels_.repetition == 0) {
        const BudgetVector<uint8_t> padded(runs.begin(), runs.end());
        presence_ = Presence::OfRuns(RunReader(padded, 1), count);
        continue;
      }
    }
    levels.resize(count);
    if (decoder.Decode(count, levels.data()) != count) FailCorrupt("a page has fewer levels than it says");
    if (!are_repetitions) presence_ = Presence::OfLevels(levels, highest);
  }
  return offset;
}

size_t LeafReader::CountValues(Span span) const {
  return presence_ ? presence_->ValuesBefore(span.end) - presence_->ValuesBefore(span.begin) : span.size();
}

void LeafReader::SkipValues(size_t count) {
  if (!page_values_.exists()) page_indices_.Skip(count);
  next_value_ += count;
}

Vector LeafReader::ReadValues(size_t count) {
  if (!page_values_.exists()) return dictionary_.Select(page_indices_.Read(count));
  return page_values_.Slice(std::exchange(next_value_, next_value_ + count), count);
}

Selection LeafReader::ReadNumbers(size_t count) {
  if (!page_values_.exists()) return page_indices_.Read(count);
  BudgetVector<uint32_t> places(count);
  std::iota(places.begin(), places.end(), static_cast<uint32_t>(std::exchange(next_value_, next_value_ + count)));
  return Selection(std::move(places));
}

Vector LeafReader::ReadSpan(Span span, const Selection* wanted) {
  constexpr size_t kRowsForEachOfFew = 24;
  if (wanted != nullptr && wanted->size() * kRowsForEachOfFew < span.size()) return ReadFew(span, *wanted);
  const size_t values = CountValues(span);
  if (!presence_ || values == span.size()) {
    Vector all = ReadValues(values);
    if (wanted == nullptr) return all;
    return all.is_dictionary() ? all.Select(*wanted) : all.Select(*wanted).Flatten();
  }
  return levels_.exists == 0 ? WithGaps(ReadNumbers(values), *presence_, span, wanted) : ReadSlotsOfList(span);
}

Vector LeafReader::ReadFew(Span span, const Selection& wanted) {
  const size_t values = CountValues(span);
  const auto read_numbers = [&](const Selection& places) {
    if (!page_values_.exists()) return page_indices_.ReadSome(values, places);
    return Shifted(places, static_cast<int64_t>(std::exchange(next_value_, next_value_ + values)));
  };
  if (!presence_) {
    const Selection numbers = read_numbers(wanted);
    return page_values_.exists() ? page_values_.Select(numbers).Flatten() : dictionary_.Select(numbers);
  }
  BudgetVector<int16_t> has_value(wanted.size());
  BudgetVector<uint32_t> places(wanted.size());
  const size_t first = presence_->ValuesBefore(span.begin);
  size_t count = 0;
  for (size_t i = 0; i < wanted.size(); ++i) {
    has_value[i] = presence_->Has(span.begin + wanted[i]) ? 1 : 0;
    places[count] = static_cast<uint32_t>(presence_->ValuesBefore(span.begin + wanted[i]) - first);
    count += has_value[i];
  }
  return WithGaps(read_numbers({Buffer::Adopt(std::move(places)), count}), Presence::OfLevels(has_value, 1),
                  {0, wanted.size()}, nullptr);
}

/// An empty or NULL list has an entry, but no slot.
Vector LeafReader::ReadSlotsOfList(Span span) {
  const size_t values = CountValues(span);
  const int16_t* const definitions = page_levels_.definitions.data();
  BudgetVector<int16_t> of_slots(definitions + span.begin, definitions + span.end);
  std::erase_if(of_slots, [this](int16_t definition) { return definition < levels_.exists; });
  if (of_slots.size() == values) return ReadValues(values);
  return WithGaps(ReadNumbers(values), Presence::OfLevels(of_slots, levels_.not_null), {0, of_slots.size()}, nullptr);
}

Vector LeafReader::WithGaps(const Selection& numbers, const Presence& presence, Span span, const Selection* wanted) {
  const auto spread = [&](size_t filler) {
    const Selection all = presence.Spread(span, numbers, static_cast<uint32_t>(filler));
    return wanted != nullptr ? all.Select(*wanted) : all;
  };
  if (!page_values_.exists()) {
    if (dictionary_.size() == dictionary_size_) {
      dictionary_ = Concatenate(decoder_.type(), std::array{dictionary_, Vector::Null(decoder_.type(), 1)});
    }
    return dictionary_.Select(spread(dictionary_size_));
  }
  if (numbers.size() == 0) return Vector::Null(decoder_.type(), wanted != nullptr ? wanted->size() : span.size());
  const Buffer nulls = presence.Nulls(span);
  return page_values_.Select(spread(numbers[0]))
      .WithMoreNulls(wanted != nullptr ? GatherSlots(nulls, 1, *wanted) : nulls);
}

void LeafReader::AddEntries(Span span, Entries& entries) const {
  const auto append = [&](const BudgetVector<int16_t>& from, BudgetVector<int16_t>& to) {
    if (!from.empty()) to.insert(to.end(), from.data() + span.begin, from.data() + span.end);
  };
  if (levels_.not_null > 0 && page_levels_.definitions.empty()) {
    entries.definitions.insert(entries.definitions.end(), span.size(), levels_.not_null);
    const std::span added = std::span(entries.definitions).last(span.size());
    for (size_t i = 0; presence_ && i < added.size(); ++i) added[i] = presence_->Has(span.begin + i) ? 1 : 0;
  }
  append(page_levels_.definitions, entries.definitions);
  append(page_levels_.repetitions, entries.repetitions);
}

}  // namespace firesteel::core::parquet_files
