#include "formats/csv_record.h"

#include <algorithm>
#include <utility>

namespace firesteel::core {
namespace {

bool IsSpace(char byte) { return static_cast<unsigned char>(byte) <= ' '; }

}  // namespace

std::string_view CsvDialect::Trimmed(std::string_view field) const {
  while (trim_leading && !field.empty() && IsSpace(field.front())) field.remove_prefix(1);
  while (trim_trailing && !field.empty() && IsSpace(field.back())) field.remove_suffix(1);
  return field;
}

CsvRecordParser::CsvRecordParser(CsvDialect dialect) : dialect_(std::move(dialect)) {
  const auto add = [](ByteSet& set, char byte) { set[static_cast<unsigned char>(byte)] = true; };
  if (dialect_.line_separator.empty()) {
    add(unquoted_stops_, '\n');
    add(unquoted_stops_, '\r');
  } else {
    add(unquoted_stops_, dialect_.line_separator.front());
  }
  quoted_stops_ = unquoted_stops_;
  add(unquoted_stops_, dialect_.separator.front());
  if (dialect_.quote) add(quoted_stops_, *dialect_.quote);
  if (dialect_.escape) add(quoted_stops_, *dialect_.escape);
}

CsvRecordParser::Outcome CsvRecordParser::Parse(std::string_view text, bool ends_input) {
  text_ = text;
  position_ = 0;
  looked_at_end_ = false;
  fault_ = QuotingFault::kNone;
  fields_.clear();
  unquoted_.clear();

  const bool is_comment = text.front() == dialect_.comment;
  if (is_comment) {
    while (position_ < text_.size() && LineSeparatorAt(position_) == 0) ++position_;
  } else {
    ReadFields();
  }
  raw_size_ = position_;
  position_ += LineSeparatorAt(position_);

  // A CR at the very end may be half of a CRLF.
  const bool may_continue = position_ == text_.size() && (position_ == raw_size_ || text_.back() == '\r');
  if (!ends_input && (may_continue || looked_at_end_)) return Outcome::kIncomplete;
  const bool is_blank =
      dialect_.quoted_line_break == QuotedLineBreak::kText ? raw().empty() : std::ranges::all_of(raw(), IsSpace);
  return is_comment || is_blank ? Outcome::kIgnoredLine : Outcome::kRecord;
}

/// The length of the line separator at `position`, or 0.
size_t CsvRecordParser::LineSeparatorAt(size_t position) const {
  const std::string_view rest = text_.substr(position);
  if (!dialect_.line_separator.empty()) {
    return rest.starts_with(dialect_.line_separator) ? dialect_.line_separator.size() : 0;
  }
  if (rest.starts_with('\r')) return rest.starts_with("\r\n") ? 2 : 1;
  return rest.starts_with('\n') ? 1 : 0;
}

bool CsvRecordParser::IsSeparatorAt(size_t position) const {
  const std::string& separator = dialect_.separator;
  if (position == text_.size() || text_[position] != separator.front()) return false;
  return separator.size() == 1 || text_.substr(position).starts_with(separator);
}

bool CsvRecordParser::EndsFieldAt(size_t position) const {
  return position == text_.size() || IsSeparatorAt(position) || LineSeparatorAt(position) != 0;
}

size_t CsvRecordParser::SkipUntil(const ByteSet& stops, size_t position) const {
  while (position < text_.size() && !stops[static_cast<unsigned char>(text_[position])]) ++position;
  return position;
}

size_t CsvRecordParser::SkipSpaces(size_t position) const {
  while (!EndsFieldAt(position) && IsSpace(text_[position])) ++position;
  return position;
}

size_t CsvRecordParser::FindFieldEnd(size_t position) const {
  position = SkipUntil(unquoted_stops_, position);
  while (!EndsFieldAt(position)) position = SkipUntil(unquoted_stops_, position + 1);
  return position;
}

void CsvRecordParser::ReadFields() {
  while (true) {
    if (dialect_.trim_leading) position_ = SkipSpaces(position_);
    if (position_ < text_.size() && text_[position_] == dialect_.quote) {
      ReadQuotedField();
    } else {
      const size_t end = FindFieldEnd(position_);
      const size_t size = dialect_.Trimmed(text_.substr(position_, end - position_)).size();
      fields_.push_back({.offset = position_, .size = size, .is_quoted = false});
      position_ = end;
    }
    if (!IsSeparatorAt(position_)) return;
    position_ += dialect_.separator.size();
  }
}

void CsvRecordParser::ReadQuotedField() {
  const size_t opening_quote = position_;
  const size_t offset = unquoted_.size();
  QuotedText read = Unquote(dialect_.quoted_line_break != QuotedLineBreak::kEndsRecord);
  looked_at_end_ |= position_ == text_.size();
  if (read.fault != QuotingFault::kNone && read.spans_lines &&
      dialect_.quoted_line_break == QuotedLineBreak::kTextIfWellQuoted) {
    position_ = opening_quote;
    unquoted_.resize(offset);
    read = Unquote(false);
  }
  if (read.fault == QuotingFault::kUnclosedQuote && position_ == opening_quote + 1)
    unquoted_.push_back(*dialect_.quote);
  if (fault_ == QuotingFault::kNone) fault_ = read.fault;
  fields_.push_back({.offset = offset, .size = unquoted_.size() - offset, .is_quoted = true});
}

/// Appends the value of the quoted field at `position_` to `unquoted_`, and stops at the end of the field.
CsvRecordParser::QuotedText CsvRecordParser::Unquote(bool may_span_lines) {
  const size_t offset = unquoted_.size();
  QuotedText read;
  ++position_;
  while (true) {
    CopyUpTo(SkipUntil(quoted_stops_, position_));
    const size_t line_separator = LineSeparatorAt(position_);
    if (position_ == text_.size() || (line_separator != 0 && !may_span_lines)) {
      read.fault = QuotingFault::kUnclosedQuote;
      return read;
    }
    const char byte = text_[position_];
    const bool is_doubled = position_ + 1 < text_.size() && text_[position_ + 1] == byte;
    if (line_separator != 0) {
      read.spans_lines = true;
      if (dialect_.drops_quoted_returns && line_separator == 2) ++position_;
      CopyUpTo(position_ + 1);
    } else if (byte == dialect_.quote && !is_doubled) {
      if (!ReadClosingQuote(offset)) read.fault = QuotingFault::kStrayQuote;
      return read;
    } else if (byte == dialect_.escape) {
      ReadEscape();
    } else {
      if (byte == dialect_.quote) read.fault = QuotingFault::kStrayQuote;
      CopyUpTo(position_ + 1);
    }
  }
}

void CsvRecordParser::ReadEscape() {
  const size_t next = position_ + 1;
  // An escape with nothing after it is dropped.
  if (next == text_.size() || text_[next] == dialect_.quote || text_[next] == dialect_.escape) position_ = next;
  CopyUpTo(std::min(position_ + 1, text_.size()));
}

/// If more than white space follows the quote, then the field keeps both its quotes and runs to the next separator.
bool CsvRecordParser::ReadClosingQuote(size_t field_offset) {
  const size_t next = SkipSpaces(position_ + 1);
  if (EndsFieldAt(next)) {
    position_ = next;
    return true;
  }
  unquoted_.insert(unquoted_.begin() + static_cast<ptrdiff_t>(field_offset), text_[position_]);
  const size_t end = FindFieldEnd(next);
  CopyUpTo(position_ + dialect_.Trimmed(text_.substr(position_, end - position_)).size());
  position_ = end;
  return false;
}

void CsvRecordParser::CopyUpTo(size_t end) {
  const size_t size = unquoted_.size();
  unquoted_.resize(size + end - position_);
  std::copy_n(text_.data() + position_, end - position_, unquoted_.data() + size);
  position_ = end;
}

}  // namespace firesteel::core
