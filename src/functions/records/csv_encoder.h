#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "column/batch.h"
#include "formats/option_map.h"
#include "formats/text_output.h"

namespace firesteel::core::csv {

/// Writes rows as CSV records, for files and for to_csv. Thread-safe.
class RecordEncoder {
 public:
  virtual ~RecordEncoder() = default;

  virtual void EncodeHeader(TextOutput& out) const = 0;

  /// Unless it is empty, `ends` receives the size of `out` after each row.
  virtual void Encode(const Batch& batch, TextOutput& out, std::span<size_t> ends) const = 0;
};

/// `line_separator` is not empty, and ends each record.
std::unique_ptr<RecordEncoder> NewRecordEncoder(const Schema& schema, const OptionMap& options,
                                                const std::string& line_separator, const Settings& settings);

}  // namespace firesteel::core::csv
