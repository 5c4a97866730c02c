#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "column/data_type.h"
#include "formats/csv_record.h"
#include "formats/option_map.h"
#include "formats/record_values.h"

namespace firesteel::core::csv {

/// How a file's header assigns its fields to the schema's columns.
enum class HeaderUse : uint8_t { kMatchNames, kIgnore, kCheck };

struct ReadOptions : ValueOptions {
  CsvDialect dialect;
  bool detects_separator = false;
  bool detects_escape = false;
  std::string encoding;
  bool repairs_utf8 = false;

  bool has_header = false;
  HeaderUse header_use = HeaderUse::kMatchNames;
  bool is_case_sensitive = false;
  std::optional<uint64_t> skip_rows;  ///< When unset, a title above the header is looked for.
  std::optional<bool> skips_blank_rows;
  bool drops_empty_columns = true;

  std::string corrupt_column;
  bool prunes_columns = true;  ///< Spark does not count a record's fields when it reads only some.

  bool infers_types = false;
  bool prefers_date = true;
  std::string null_value;
  std::string empty_value;
};

/// Throws if an option is invalid, or would change the result and is not implemented.
ReadOptions ParseReadOptions(const OptionMap& options, const Schema& schema, const Settings& settings);

/// The options that reading and writing share: sep, quote, escape, comment and lineSep.
CsvDialect ParseDialect(const OptionMap& options);

}  // namespace firesteel::core::csv
