#include "sources/csv/escape_detector.h"

#include "sources/csv/record_cursor.h"

namespace firesteel::core::csv {
namespace {

bool HaveSameFields(const CsvRecordParser& left, const CsvRecordParser& right) {
  if (left.field_count() != right.field_count()) return false;
  for (size_t index = 0; index < left.field_count(); ++index) {
    if (left.field(index) != right.field(index)) return false;
  }
  return true;
}

}  // namespace

EscapeDetector::EscapeDetector(const TextFile& file, uint64_t begin, const CsvDialect& dialect, bool detects,
                               const QueryContext& context)
    : file_(file), context_(context), begin_(begin), detects_(detects), usual_(dialect), with_backslashes_(dialect) {
  with_backslashes_.escape = '\\';
}

const CsvDialect& EscapeDetector::DialectOf(std::string_view text) {
  if (!detects_ || !DependsOnEscape(text)) return usual_;
  const std::scoped_lock lock(mutex_);
  if (!uses_backslashes_) uses_backslashes_ = UsesBackslashes();
  return *uses_backslashes_ ? with_backslashes_ : usual_;
}

bool EscapeDetector::DependsOnEscape(std::string_view text) const {
  for (size_t place = text.find('\\'); place < text.size() - 1; place = text.find('\\', place + 1)) {
    if (text[place + 1] == usual_.quote || text[place + 1] == '\\') return text.contains(*usual_.quote);
  }
  return false;
}

/// The first record that only one of the two dialects can read decides.
bool EscapeDetector::UsesBackslashes() const {
  RecordCursor doubled(file_, usual_);
  RecordCursor backslashed(file_, with_backslashes_);
  std::optional<uint64_t> first_difference;
  for (uint64_t offset = begin_; file_.HasByteAt(offset); offset += doubled.record().consumed()) {
    context_.ThrowIfCancelled();
    if (doubled.ParseAt(offset) != CsvRecordParser::Outcome::kRecord) continue;
    if (!doubled.record().raw().contains(*usual_.quote)) continue;
    backslashed.ParseAt(offset);
    const bool fits_doubled = doubled.record().fault() == QuotingFault::kNone;
    const bool fits_backslashed = backslashed.record().fault() == QuotingFault::kNone;
    if (fits_doubled != fits_backslashed) return fits_backslashed;
    if (fits_doubled && !first_difference && !HaveSameFields(doubled.record(), backslashed.record())) {
      first_difference = offset;
    }
  }
  if (!first_difference) return false;
  Fail(kFailedReadFile,
       "{}, line {}: a backslash between quotes may be an ordinary character or an escape, and the file does not show "
       "which. Set the option escape to {} if it is ordinary (RFC 4180), or to \\ if Spark wrote the file.",
       file_.path(), file_.LineAt(*first_difference), *usual_.quote);
}

}  // namespace firesteel::core::csv
