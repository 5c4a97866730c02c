#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "formats/csv/field_column.h"
#include "sources/csv/chunk.h"

namespace firesteel::core::csv {

/// Turns off the SIMD path, so that tests can compare it with the scalar parser.
inline const Setting<bool> kTestScalarParser{"spark.firesteel.test.scalarCsv", "false"};

/// A record whose shape is wrong, whatever its values are.
struct Misshapen {
  uint32_t row = 0;
  size_t field_count = 0;
  bool has_wrong_width = false;
  QuotingFault quoting = QuotingFault::kNone;
};

/// Cuts a chunk into batches of records, and gives the text of their fields by column. A chunk whose lines all have the
/// same number of fields is read through its fences; any other goes through CsvRecordParser.
class Records {
 public:
  explicit Records(bool is_always_scalar) : is_always_scalar_(is_always_scalar) {}

  /// `columns` are the schema's columns that will be asked for.
  void Start(const CsvFile& file, Chunk& chunk, std::span<const size_t> columns);

  /// Moves to the next batch, if there is one.
  bool Next();

  const CsvFile& file() const { return *file_; }
  size_t size() const { return size_; }

  /// The fields of columns[index]. A record that is too short has NULLs. Ask for each column at most once a batch.
  FieldColumn Column(size_t index);
  std::span<const Misshapen> misshapen() const { return misshapen_; }

  /// Where a record starts in the file, and its text without the line separator.
  uint64_t OffsetOf(size_t row) const;
  std::string_view RawText(size_t row) const;

  /// The offset of the chunk's first byte that is not UTF-8.
  std::optional<uint64_t> FindInvalidText() const;

 private:
  struct Places {
    uint32_t begin;
    uint32_t end;
  };
  /// A column whose fields are not simply what lies between separators.
  struct RefinedColumn {
    Places operator[](size_t row) const { return {fences[2 * row] + 1, fences[(2 * row) + 1]}; }

    BudgetVector<uint32_t> fences;
    BudgetVector<uint8_t> nulls;
  };

  const char* text() const { return chunk_->window().buffer().data(); }
  const uint32_t* RowFences(size_t row) const { return chunk_->fences() + ((first_row_ + row) * width_); }
  Places PlacesOf(size_t row) const;

  bool IsGrid() const;
  bool HasOddRow() const;
  void Refine(size_t field, RefinedColumn& column);
  void UnescapeFields(size_t field, RefinedColumn& column);
  void ApplyValueOptions(size_t field, RefinedColumn& column) const;
  Places Unescape(Places quoted);
  void SetField(RefinedColumn& column, size_t row, Places value, bool is_quoted) const;

  void ParseBatch();
  void AddParsedRecord();

  bool is_always_scalar_;
  const CsvFile* file_ = nullptr;
  Chunk* chunk_ = nullptr;
  std::vector<size_t> fields_;
  std::vector<RefinedColumn> refined_;
  Places empty_value_{};
  bool has_value_options_ = false;
  size_t size_ = 0;
  std::vector<Misshapen> misshapen_;

  // For a grid.
  size_t width_ = 0;
  size_t grid_rows_ = 0;
  size_t first_row_ = 0;
  size_t batch_rows_ = 0;

  // For any other chunk.
  std::optional<CsvRecordParser> parser_;
  uint64_t next_offset_ = 0;
  std::vector<Places> parsed_records_;
};

}  // namespace firesteel::core::csv
