// OpenCSVSerde, whose dialect has its own rules for quotes and escapes, and no line breaks within fields.
#include "sources/hive/serdes.h"

namespace firesteel::core::hive_files {
namespace {

class FieldReader {
 public:
  FieldReader(std::string_view line, const TextOptions& options)
      : line_(line), separator_(options.separators.front()), quote_(options.quote), escape_(*options.escape) {}

  bool HasMore() const { return !line_.empty() && place_ <= line_.size(); }
  bool ends_in_quotes() const { return is_quoted_; }

  void ReadInto(TextOutput& field) {
    field.Truncate(0);
    bool has_begun = false;
    for (; place_ < line_.size() && (is_quoted_ || line_[place_] != separator_); ++place_) {
      const char byte = line_[place_];
      const bool can_escape = is_quoted_ || has_begun;
      if (byte == escape_) {
        // Before anything else, the escape is dropped.
        if (can_escape && (IsNext(quote_) || IsNext(escape_))) field.Append(line_[++place_]);
      } else if (byte != quote_) {
        field.Append(byte);
        has_begun = true;
      } else {
        can_escape&& IsNext(quote_) ? field.Append(line_[++place_]) : PassQuote(field);
        has_begun = !has_begun;
      }
    }
    ++place_;
  }

 private:
  bool IsNext(char byte) const { return place_ + 1 < line_.size() && line_[place_ + 1] == byte; }

  /// One in the midst of a field is kept, unless only blanks precede it, or it is among the line's first three bytes.
  void PassQuote(TextOutput& field) {
    is_quoted_ = !is_quoted_;
    if (place_ < 3 || line_[place_ - 1] == separator_ || place_ + 1 == line_.size() || IsNext(separator_)) return;
    field.size() > 0 && Trim(field.view()).empty() ? field.Truncate(0) : field.Append(quote_);
  }

  std::string_view line_;
  char separator_;
  char quote_;
  char escape_;
  size_t place_ = 0;
  bool is_quoted_ = false;
};

void AppendQuoted(std::string_view text, const TextOptions& options, TextOutput& out) {
  if (options.mode != ParseMode::kPermissive && text.find_first_of("\n\r") != std::string_view::npos) {
    FailAmbiguousValue(text, "Create the table USING csv");
  }
  out.Append(options.quote);
  for (const char byte : text) {
    const bool is_doubled = byte == options.quote && options.escape == '\\';
    if (byte == options.quote || byte == options.escape) out.Append(is_doubled ? byte : *options.escape);
    out.Append(byte);
  }
  out.Append(options.quote);
}

}  // namespace

DecodedLines DecodeOpenCsv(std::span<const std::string_view> lines, const WantedColumns& wanted) {
  TextOutput field;
  return DecodeEachLine(lines, wanted, [&](std::string_view line, std::span<VectorBuilder* const> columns) {
    FieldReader fields(line, wanted.options);
    for (VectorBuilder* const column : columns) {
      const bool has_field = fields.HasMore();
      if (has_field) fields.ReadInto(field);
      if (column != nullptr) has_field ? column->AppendString(field.view()) : column->AppendNull();
    }
    while (fields.HasMore()) {
      fields.ReadInto(field);
      if (!Trim(field.view()).empty()) return "it has more fields than the table has columns";
    }
    return fields.ends_in_quotes() ? "it ends inside quotes" : "";
  });
}

Vector EncodeOpenCsv(const Vector& rows, const TextOptions& options) {
  std::vector<VectorReader<StringRef>> fields;
  for (size_t index = 0; index < rows.type().fields().size(); ++index) fields.emplace_back(rows.child(index));
  return WriteEachRow(rows.size(), [&](size_t row, TextOutput& out) {
    for (size_t index = 0; index < fields.size(); ++index) {
      if (index > 0) out.Append(options.separators.front());
      if (!fields[index].IsNull(row)) AppendQuoted(fields[index][row].view(), options, out);
    }
  });
}

}  // namespace firesteel::core::hive_files
