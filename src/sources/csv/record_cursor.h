#pragma once

#include <cstdint>

#include "formats/csv_record.h"
#include "sources/text_window.h"

namespace firesteel::core::csv {

/// Reloads `window` from `keep_from`, with twice as much of `record` as it had. Throws if the record is too long, which
/// nearly always means that a quote is never closed.
void WidenWindow(const TextFile& file, uint64_t keep_from, uint64_t record, TextWindow& window);

/// Parses a file's records one by one, from any offset at which one starts.
class RecordCursor {
 public:
  RecordCursor(const TextFile& file, const CsvDialect& dialect) : file_(file), parser_(dialect) {}

  /// Requires an offset before the end of the file. The results last until the next call.
  CsvRecordParser::Outcome ParseAt(uint64_t offset);
  const CsvRecordParser& record() const { return parser_; }

 private:
  const TextFile& file_;
  CsvRecordParser parser_;
  TextWindow window_;
};

}  // namespace firesteel::core::csv
