#include "sources/csv/record_cursor.h"

#include <algorithm>

namespace firesteel::core::csv {
namespace {

constexpr uint64_t kLeastBytes = uint64_t{16} << 10U;
constexpr uint64_t kMaxRecordBytes = uint64_t{128} << 20U;

}  // namespace

void WidenWindow(const TextFile& file, uint64_t keep_from, uint64_t record, TextWindow& window) {
  const uint64_t seen = window.end() - record;
  if (seen >= kMaxRecordBytes) {
    Fail(kFailedReadFile,
         "{}, line {}: the record is longer than the limit of {} MiB. If a quote on this line is never closed, correct "
         "it, or set the option multiLine to false.",
         file.path(), file.LineAt(record), kMaxRecordBytes >> 20U);
  }
  window.Load(file, keep_from, record + std::clamp(2 * seen, kLeastBytes, kMaxRecordBytes));
}

CsvRecordParser::Outcome RecordCursor::ParseAt(uint64_t offset) {
  if (offset < window_.begin() || offset >= window_.end()) window_.Load(file_, offset, offset + kLeastBytes);
  while (true) {
    const CsvRecordParser::Outcome outcome = parser_.Parse(window_.From(offset), window_.ends_file());
    if (outcome != CsvRecordParser::Outcome::kIncomplete) return outcome;
    WidenWindow(file_, offset, offset, window_);
  }
}

}  // namespace firesteel::core::csv
