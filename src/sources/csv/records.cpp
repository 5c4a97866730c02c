#include "sources/csv/records.h"

#include <algorithm>

#include "column/batch.h"
#include "formats/copy_until.h"

namespace firesteel::core::csv {
namespace {

constexpr size_t kMostGridRows = 2 * kBatchRows;

}  // namespace

void Records::Start(const CsvFile& file, Chunk& chunk, std::span<const size_t> columns) {
  file_ = &file;
  chunk_ = &chunk;
  fields_.clear();
  for (const size_t column : columns) fields_.push_back(file.map.fields[column]);
  refined_.resize(fields_.size());
  misshapen_.clear();
  first_row_ = 0;
  size_ = 0;

  const Structure& structure = chunk.structure();
  width_ = is_always_scalar_ ? 0 : chunk.UniformWidth();
  grid_rows_ = width_ == 0 ? 0 : structure.field_count / width_;
  parser_.reset();
  if (IsGrid()) {
    const size_t batches = (grid_rows_ + kMostGridRows - 1) / kMostGridRows;
    batch_rows_ = (grid_rows_ + batches - 1) / batches;
  } else {
    parser_.emplace(chunk.dialect());
    next_offset_ = chunk.extent().begin;
  }

  const ReadOptions& options = file.options;
  has_value_options_ = !options.null_value.empty() || !options.empty_value.empty() || options.dialect.trim_leading ||
                       options.dialect.trim_trailing;
  // No value is longer than its field, so the chunk's size is room enough for all that are unquoted.
  const bool unquotes = parser_ || structure.has_escapes;
  TextWindow& window = chunk.window();
  window.ReserveStash(options.empty_value.size() + (unquotes ? chunk.extent().end - chunk.extent().begin : 0));
  std::ranges::copy(options.empty_value, window.stash_end());
  empty_value_.begin = window.CommitStash(options.empty_value.size());
  empty_value_.end = empty_value_.begin + static_cast<uint32_t>(options.empty_value.size());
}

bool Records::Next() {
  if (parser_) {
    ParseBatch();
  } else {
    first_row_ += size_;
    size_ = std::min(batch_rows_, grid_rows_ - first_row_);
  }
  return size_ > 0;
}

FieldColumn Records::Column(size_t index) {
  const Buffer* buffer = &chunk_->window().buffer();
  RefinedColumn& column = refined_[index];
  if (!parser_) {
    const size_t field = fields_[index];
    const Structure& structure = chunk_->structure();
    const bool is_plain =
        !has_value_options_ && !structure.has_quotes && !(structure.has_returns && field + 1 == width_);
    if (is_plain) return {.text = buffer, .fences = RowFences(0) + field, .stride = width_, .size = size_};
    Refine(field, column);
  }
  return {.text = buffer, .fences = column.fences.data(), .stride = 2, .size = size_, .nulls = column.nulls.data()};
}

uint64_t Records::OffsetOf(size_t row) const { return chunk_->window().OffsetOf(PlacesOf(row).begin); }

std::string_view Records::RawText(size_t row) const {
  const Places places = PlacesOf(row);
  return {text() + places.begin, text() + places.end};
}

std::optional<uint64_t> Records::FindInvalidText() const {
  // An irregular chunk may reach beyond the text that the SIMD pass saw.
  if (chunk_->structure().is_regular && chunk_->structure().is_ascii) return std::nullopt;
  return chunk_->window().FindNonUtf8(chunk_->extent().begin, chunk_->extent().end);
}

Records::Places Records::PlacesOf(size_t row) const {
  if (parser_) return parsed_records_[row];
  const uint32_t* fences = RowFences(row);
  Places places{fences[0] + 1, fences[width_]};
  if (places.end > places.begin && text()[places.end - 1] == '\r') --places.end;
  return places;
}

/// Whether every line is a record that fits the schema, with the same number of fields.
bool Records::IsGrid() const {
  if (width_ == 0 || !file_->Fits(width_, file_->map.width)) return false;
  const bool may_be_odd = chunk_->structure().has_empty_first_field || width_ == 1 || width_ > file_->map.width ||
                          Trim(chunk_->dialect().separator).empty();
  return !may_be_odd || !HasOddRow();
}

/// Whether a line is blank, or has text in the fields beyond the schema.
bool Records::HasOddRow() const {
  const size_t schema_width = file_->map.width;
  for (size_t row = 0; row < grid_rows_; ++row) {
    const Places places = PlacesOf(row);
    const std::string_view line(text() + places.begin, text() + places.end);
    if ((file_->skips_blank_rows && line.size() < width_) || Trim(line).empty()) return true;
    if (width_ > schema_width && places.end - RowFences(row)[schema_width] != width_ - schema_width) return true;
  }
  return false;
}

void Records::Refine(size_t field, RefinedColumn& column) {
  column.fences.resize(2 * size_);
  column.nulls.resize(size_);
  const char* const bytes = text();
  const bool may_end_in_return = chunk_->structure().has_returns && field + 1 == width_;
  const bool may_be_quoted = chunk_->structure().has_quotes;
  const char quote = chunk_->dialect().quote.value_or('"');
  const size_t stride = width_;
  const size_t rows = size_;
  const uint32_t* fence = RowFences(0) + field;
  uint32_t* const fences = column.fences.data();
  uint8_t* const nulls = column.nulls.data();

  for (size_t row = 0; row < rows; ++row, fence += stride) {
    Places value{fence[0] + 1, fence[1]};
    if (may_end_in_return) value.end -= static_cast<uint32_t>(value.end > value.begin && bytes[value.end - 1] == '\r');
    const auto quotes = static_cast<uint32_t>(may_be_quoted & (bytes[value.begin] == quote));
    value = {value.begin + quotes, value.end - quotes};
    fences[2 * row] = value.begin - 1;
    fences[(2 * row) + 1] = value.end;
    nulls[row] = static_cast<uint8_t>(value.begin == value.end);
  }
  if (chunk_->structure().has_escapes) UnescapeFields(field, column);
  if (has_value_options_) ApplyValueOptions(field, column);
}

void Records::UnescapeFields(size_t field, RefinedColumn& column) {
  const size_t stride = width_;
  const uint8_t* const has_escape = chunk_->has_escape() + (first_row_ * stride) + field;
  for (size_t row = 0, rows = size_; row < rows; ++row) {
    if (has_escape[row * stride] == 0) continue;
    const Places value = Unescape(column[row]);
    column.fences[2 * row] = value.begin - 1;
    column.fences[(2 * row) + 1] = value.end;
  }
}

void Records::ApplyValueOptions(size_t field, RefinedColumn& column) const {
  const char* const bytes = text();
  const CsvDialect& dialect = chunk_->dialect();
  for (size_t row = 0; row < size_; ++row) {
    Places value = column[row];
    const bool is_quoted = chunk_->structure().has_quotes && bytes[RowFences(row)[field] + 1] == dialect.quote;
    if (!is_quoted) {
      const std::string_view trimmed = dialect.Trimmed({bytes + value.begin, bytes + value.end});
      value = {static_cast<uint32_t>(trimmed.begin() - bytes), static_cast<uint32_t>(trimmed.end() - bytes)};
    }
    SetField(column, row, value, is_quoted);
  }
}

/// In regular text, each quote within a field comes right after its escape, which may be a quote itself.
Records::Places Records::Unescape(Places quoted) {
  const char quote = *chunk_->dialect().quote;
  const bool is_doubled = chunk_->dialect().escape == quote;
  TextWindow& window = chunk_->window();
  char* out = window.stash_end();
  const char* const end = text() + quoted.end;
  for (const char* next = text() + quoted.begin; (next = CopyUntil(quote, quote, next, end, out)) != end;) {
    out += is_doubled ? 1 : 0;
    next += is_doubled ? 2 : 1;
    out[-1] = quote;
  }
  const auto size = static_cast<uint32_t>(out - window.stash_end());
  const uint32_t begin = window.CommitStash(size);
  return {begin, begin + size};
}

void Records::SetField(RefinedColumn& column, size_t row, Places value, bool is_quoted) const {
  const bool is_empty = value.begin == value.end;
  if (is_empty && is_quoted) value = empty_value_;
  const bool is_null = (is_empty && !is_quoted) ||
                       std::string_view(text() + value.begin, text() + value.end) == file_->options.null_value;
  column.fences[2 * row] = value.begin - 1;
  column.fences[(2 * row) + 1] = is_null ? value.begin : value.end;
  column.nulls[row] = static_cast<uint8_t>(is_null);
}

void Records::ParseBatch() {
  // A record takes at least a byte for each field that it has, so this wastes little on a small or wide chunk.
  const uint64_t end = chunk_->extent().end;
  const size_t most_rows = std::min<size_t>(kBatchRows, 1 + ((end - next_offset_) / (fields_.size() + 1)));
  for (RefinedColumn& column : refined_) {
    column.fences.resize(2 * most_rows);
    column.nulls.resize(most_rows);
  }
  parsed_records_.clear();
  misshapen_.clear();
  const TextWindow& window = chunk_->window();
  for (size_ = 0; size_ < most_rows && next_offset_ < end; next_offset_ += parser_->consumed()) {
    if (parser_->Parse(window.Between(next_offset_, end), true) != CsvRecordParser::Outcome::kRecord) continue;
    if (!(file_->skips_blank_rows && parser_->IsOnlySeparators())) AddParsedRecord();
  }
}

void Records::AddParsedRecord() {
  TextWindow& window = chunk_->window();
  const uint32_t record = window.PlaceOf(next_offset_);
  const size_t count = parser_->field_count();
  for (size_t index = 0; index < fields_.size(); ++index) {
    const size_t field = fields_[index];
    if (field >= count) {
      SetField(refined_[index], size_, {record, record}, false);
      continue;
    }
    const std::string_view value = parser_->field(field);
    const bool is_quoted = parser_->is_quoted(field);
    if (is_quoted) std::ranges::copy(value, window.stash_end());
    const uint32_t begin = is_quoted ? window.CommitStash(value.size()) : static_cast<uint32_t>(value.data() - text());
    SetField(refined_[index], size_, {begin, begin + static_cast<uint32_t>(value.size())}, is_quoted);
  }

  size_t used_width = count;
  while (used_width > file_->map.width && parser_->field(used_width - 1).empty()) --used_width;
  const bool fits = file_->Fits(count, used_width);
  if (!fits || parser_->fault() != QuotingFault::kNone) {
    misshapen_.push_back({static_cast<uint32_t>(size_), count, !fits, parser_->fault()});
  }
  parsed_records_.push_back({record, record + static_cast<uint32_t>(parser_->raw().size())});
  ++size_;
}

}  // namespace firesteel::core::csv
