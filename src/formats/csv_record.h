#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/memory.h"

namespace firesteel::core {

/// What a line break between quotes means.
enum class QuotedLineBreak : uint8_t {
  kEndsRecord,        ///< Spark's multiLine=false.
  kText,              ///< Spark's multiLine=true.
  kTextIfWellQuoted,  ///< Kept as it is, unless the field's quoting is broken: a stray quote then spoils one line only.
};

/// How text is cut into records and fields.
struct CsvDialect {
  std::string separator = ",";
  std::string line_separator;  ///< When empty, each of LF, CRLF and CR ends a line.
  std::optional<char> quote = '"';
  std::optional<char> escape = '"';  ///< Between quotes, it makes a quote or itself ordinary.
  std::optional<char> comment;
  bool trim_leading = false;
  bool trim_trailing = false;
  QuotedLineBreak quoted_line_break = QuotedLineBreak::kTextIfWellQuoted;
  bool drops_quoted_returns = false;  ///< Reads a CRLF between quotes as LF.

  /// An unquoted field without the white space that this dialect ignores.
  std::string_view Trimmed(std::string_view field) const;
};

enum class QuotingFault : uint8_t { kNone, kStrayQuote, kUnclosedQuote };

/// Reads one record at a time. Broken quoting is reported, and read as Spark reads it.
class CsvRecordParser {
 public:
  enum class Outcome : uint8_t {
    kRecord,
    kIgnoredLine,  ///< Blank, or a comment.
    kIncomplete,   ///< More text is needed to tell where the record ends.
  };

  explicit CsvRecordParser(CsvDialect dialect);

  const CsvDialect& dialect() const { return dialect_; }

  /// Parses the record at the start of `text`, which is not empty and must outlive the use of the results.
  Outcome Parse(std::string_view text, bool ends_input);

  /// The bytes that were read, the line separator included.
  size_t consumed() const { return position_; }

  /// The record as it was written, without its line separator.
  std::string_view raw() const { return text_.substr(0, raw_size_); }

  /// Whether the record is a row of empty cells, such as ",,".
  bool IsOnlySeparators() const { return raw_size_ == (fields_.size() - 1) * dialect_.separator.size(); }

  QuotingFault fault() const { return fault_; }
  size_t field_count() const { return fields_.size(); }
  bool is_quoted(size_t index) const { return fields_[index].is_quoted; }
  std::string_view field(size_t index) const {
    const Span& span = fields_[index];
    return {(span.is_quoted ? unquoted_.data() : text_.data()) + span.offset, span.size};
  }

 private:
  /// Lies in `unquoted_` if the field is quoted, else in `text_`.
  struct Span {
    size_t offset;
    size_t size;
    bool is_quoted;
  };
  struct QuotedText {
    QuotingFault fault = QuotingFault::kNone;
    bool spans_lines = false;
  };
  using ByteSet = std::array<bool, 256>;

  size_t LineSeparatorAt(size_t position) const;
  bool IsSeparatorAt(size_t position) const;
  bool EndsFieldAt(size_t position) const;
  size_t SkipUntil(const ByteSet& stops, size_t position) const;
  size_t SkipSpaces(size_t position) const;
  size_t FindFieldEnd(size_t position) const;

  void ReadFields();
  void ReadQuotedField();
  QuotedText Unquote(bool may_span_lines);
  void ReadEscape();
  bool ReadClosingQuote(size_t field_offset);
  void CopyUpTo(size_t end);

  CsvDialect dialect_;
  ByteSet unquoted_stops_{};
  ByteSet quoted_stops_{};

  std::string_view text_;
  size_t position_ = 0;
  size_t raw_size_ = 0;
  bool looked_at_end_ = false;
  QuotingFault fault_ = QuotingFault::kNone;
  BudgetVector<Span> fields_;
  BudgetVector<char> unquoted_;
};

}  // namespace firesteel::core
