#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string_view>

#include "base/query_context.h"
#include "formats/csv_record.h"
#include "sources/text_file.h"

namespace firesteel::core::csv {

/// Tells whether a file doubles its quotes, as RFC 4180 has it, or puts Spark's backslash before them. The file is
/// examined only once some text is met that has such a backslash, and only as far as it takes. Thread-safe.
class EscapeDetector {
 public:
  /// `dialect` is used throughout unless `detects`. Records start at `begin`.
  EscapeDetector(const TextFile& file, uint64_t begin, const CsvDialect& dialect, bool detects,
                 const QueryContext& context);

  /// The dialect of text without quotes.
  const CsvDialect& usual() const { return usual_; }

  /// The dialect for this part of the file. Throws if both fit the whole file and give different values.
  const CsvDialect& DialectOf(std::string_view text);

 private:
  bool DependsOnEscape(std::string_view text) const;
  bool UsesBackslashes() const;

  const TextFile& file_;
  const QueryContext& context_;
  uint64_t begin_;
  bool detects_;
  CsvDialect usual_;
  CsvDialect with_backslashes_;
  std::mutex mutex_;
  std::optional<bool> uses_backslashes_;
};

}  // namespace firesteel::core::csv
