#pragma once

#include <cstddef>
#include <cstdint>

#include "formats/csv_record.h"

namespace firesteel::core::csv {

/// What one SIMD pass learns about a stretch of text.
struct Structure {
  /// False if the text holds something that only CsvRecordParser reads rightly, such as a quote in the middle of a
  /// field or a CR on its own, or if it ends between quotes. The counts then mean nothing.
  bool is_regular = true;
  size_t field_count = 0;
  bool has_quotes = false;
  bool has_escapes = false;
  bool has_returns = false;
  bool has_empty_first_field = false;
  bool is_ascii = true;
};

/// Whether FindStructure can follow this dialect. It does not look for comments.
bool HasSimdStructure(const CsvDialect& dialect);

/// How many entries past the last FindStructure may overwrite.
inline constexpr size_t kFieldEndsSlack = 65;

/// Arrays with an entry for each field.
struct FieldIndex {
  uint32_t* ends;       ///< The offset of the separator or line feed after it.
  uint8_t* ends_line;   ///< 1 for a line feed, else 0.
  uint8_t* has_escape;  ///< 1 if it holds an escaped quote, else 0. Filled only if the text has quotes.
};

/// text[begin, end) starts a record, ends with a line feed, and has 64 readable bytes on each side.
Structure FindStructure(const char* text, uint32_t begin, uint32_t end, const CsvDialect& dialect,
                        const FieldIndex& index);

}  // namespace firesteel::core::csv
