#pragma once

#include <memory>
#include <optional>
#include <span>

#include "sources/parquet/index_decoder.h"
#include "sources/parquet/pages.h"
#include "sources/parquet/presence.h"
#include "sources/parquet/value_decoder.h"

namespace parquet {
class DataPage;
}  // namespace parquet

namespace firesteel::core::parquet_files {

/// The levels of some entries of a leaf. One that does not repeat has no repetition levels.
struct Entries {
  BudgetVector<int16_t> definitions;
  BudgetVector<int16_t> repetitions;
};

/// Reads one leaf of one row group, some rows at a time. A page is decompressed only if a row of it is read.
class LeafReader {
 public:
  LeafReader(Pages pages, ValueDecoder decoder, Levels levels);
  LeafReader(const LeafReader&) = delete;
  LeafReader& operator=(const LeafReader&) = delete;

  /// The values of the next rows: one each, unless the leaf is inside a list. Those of a dictionary's pages stay
  /// indices. Their levels are added to `entries`, if that is given.
  Vector Read(size_t rows, Entries* entries);

  /// Those of the next rows that are `wanted`, which ascend. Not for a leaf inside a list.
  Vector ReadSome(size_t rows, const Selection& wanted);

  void Skip(size_t rows) { rows_to_skip_ += rows; }

 private:
  template <typename Visit>
  void ForEachSpan(size_t& rows, const Visit& visit);
  void CatchUp();
  bool LoadPage();
  void LoadData(const ::parquet::DataPage& page);
  size_t LoadLevels(const ::parquet::DataPage& page, const uint8_t* bytes, int byte_count);
  size_t CountValues(Span span) const;
  void SkipValues(size_t count);
  Vector ReadValues(size_t count);
  /// `wanted` counts from the first entry, and is nullptr for all.
  Vector ReadSpan(Span span, const Selection* wanted);
  Vector ReadFew(Span span, const Selection& wanted);
  Vector ReadSlotsOfList(Span span);
  /// The numbers of the next values: their indices, or else their places in the page.
  Selection ReadNumbers(size_t count);
  Vector WithGaps(const Selection& numbers, const Presence& presence, Span span, const Selection* wanted);
  void AddEntries(Span span, Entries& entries) const;

  Pages pages_;
  ValueDecoder decoder_;
  Levels levels_;
  size_t rows_to_skip_ = 0;

  Vector dictionary_;  ///< From the first NULL on, it ends with an entry for NULL.
  size_t dictionary_size_ = 0;

  Entries page_levels_;  ///< Without definitions, if `presence_` tells them all.
  size_t page_entries_ = 0;
  size_t next_entry_ = 0;
  std::optional<Presence> presence_;  ///< Unset if every entry has a value.
  Vector page_values_;                ///< Does not exist if the page has indices instead.
  size_t next_value_ = 0;
  IndexDecoder page_indices_;
};

}  // namespace firesteel::core::parquet_files
