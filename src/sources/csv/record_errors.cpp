#include "sources/csv/record_errors.h"

#include <algorithm>

namespace firesteel::core::csv {
namespace {

[[noreturn]] void FailRecord(const Records& records, size_t row, const std::string& cause, std::string_view remedy) {
  records.file().text.FailRecord(records.OffsetOf(row), records.RawText(row), cause, remedy);
}

std::string_view RemedyForMisfit(const Records& records, size_t row, const Field& column, std::string_view value) {
  const CsvFile& file = records.file();
  const bool is_first = records.OffsetOf(row) == file.head.first_record;
  if (is_first || EqualsIgnoreCase(Trim(value), column.name)) {
    return file.options.has_header ? "Remove the repeated header" : "Set the option header to true if this is a header";
  }
  if (std::ranges::none_of(value, IsDigit)) return "Set the option nullValue if this marks a missing value";
  if (column.type.Is(TypeId::kDate)) return "Set the option dateFormat to the file's pattern";
  if (column.type.Is(TypeId::kTimestamp)) return "Set the option timestampFormat to the file's pattern";
  if (column.type.Is(TypeId::kTimestampNtz)) return "Set the option timestampNTZFormat to the file's pattern";
  return "Give the column a type that holds it, such as STRING";
}

}  // namespace

void FailMisshapen(const Records& records, const Misshapen& record) {
  const CsvFile& file = records.file();
  if (record.quoting != QuotingFault::kNone && file.options.mode == ParseMode::kStrict) {
    FailRecord(records, record.row,
               record.quoting == QuotingFault::kUnclosedQuote ? "a quote opens a field and is never closed"
                                                              : "a quoted field holds a quote that is not escaped",
               "Correct the line, set the option quote to '' if quotes are ordinary text in this file");
  }
  const std::string cause =
      Format("the record has {} field{}, but {} {} expected", record.field_count, record.field_count == 1 ? "" : "s",
             file.map.width, file.map.width == 1 ? "is" : "are");
  FailRecord(records, record.row, cause,
             record.field_count == 1 ? "Check the option sep, remove the line if it is a title or a note"
                                     : "Check the schema, quote values that hold the separator");
}

void FailMisfit(const Records& records, size_t row, const Field& column, std::string_view value) {
  const std::string cause = Format("'{}' in the column {} is not a valid {}", RecordExcerpt(value),
                                   QuoteName(column.name), column.type.ToSql());
  FailRecord(records, row, cause, RemedyForMisfit(records, row, column, value));
}

}  // namespace firesteel::core::csv
