#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "sources/csv/csv_file.h"
#include "sources/csv/structure.h"
#include "sources/text_window.h"

namespace firesteel::core::csv {

/// The records of one chunk of a file, in memory. Chunk i ends at a record boundary soon after byte (i + 1) *
/// chunk_bytes; which one depends only on the file and on where the chunk begins. Its memory is reused.
class Chunk {
 public:
  /// Reads from where the first record seems to start. Nothing if that leads nowhere within the lookahead.
  std::optional<Extent> ReadGuessing(CsvFile& file, size_t index);
  Extent ReadFrom(CsvFile& file, size_t index, uint64_t begin);

  const Extent& extent() const { return extent_; }
  const CsvDialect& dialect() const { return *dialect_; }
  TextWindow& window() { return window_; }
  const Structure& structure() const { return structure_; }

  /// The fields of each line, if the structure is regular and all lines have as many. Otherwise 0.
  size_t UniformWidth() const;

  /// If the structure is regular: the place before the first field, then the place after each field.
  const uint32_t* fences() const { return fences_.data(); }

  /// If the structure also has escapes: for each field, whether it holds one.
  const uint8_t* has_escape() const { return has_escape_.data(); }

 private:
  std::optional<uint64_t> GuessRecordStart(const CsvFile& file, uint64_t offset) const;
  bool FindEnd(CsvFile& file, uint64_t limit);
  void Index(uint64_t end);
  bool ParseUpTo(uint64_t limit);

  TextWindow window_;
  Extent extent_;
  const CsvDialect* dialect_ = nullptr;
  Structure structure_;
  BudgetVector<uint32_t> fences_;
  BudgetVector<uint8_t> ends_line_;
  BudgetVector<uint8_t> has_escape_;
};

}  // namespace firesteel::core::csv
