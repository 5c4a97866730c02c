#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/csv_record.h"
#include "formats/datetime_pattern.h"
#include "sources/option_map.h"

namespace firesteel::core::csv {

/// What becomes of a record that does not fit the schema.
enum class Mode : uint8_t {
  kStrict,  ///< The mode is unset. Unlike FAILFAST, it checks the shape of every record, whichever columns are read.
  kPermissive,
  kDropMalformed,
  kFailFast,
};

/// How a file's header assigns its fields to the schema's columns.
enum class HeaderUse : uint8_t { kMatchNames, kIgnore, kCheck };

/// A date or timestamp option. Without a pattern, text is read as a cast reads it.
struct TimeFormat {
  std::optional<DatetimePattern> pattern;
  std::string text;
  bool falls_back_to_cast = true;
};

struct ReadOptions {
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

  Mode mode = Mode::kStrict;
  std::string corrupt_column;
  bool prunes_columns = true;  ///< Spark does not count a record's fields when it reads only some.

  bool infers_types = false;
  bool prefers_date = true;
  std::string null_value;
  std::string empty_value;
  std::string nan_value;
  std::string positive_infinity;
  std::string negative_infinity;
  TimeFormat date_format;
  TimeFormat timestamp_format;
  TimeFormat timestamp_ntz_format;
  TimeZone zone;
};

/// `options`, with Spark's defaults filled in if the session asks for them.
std::vector<Option> WithReadDefaults(const std::vector<Option>& options, const Settings& settings);

/// Throws if an option is invalid, or would change the result and is not implemented.
ReadOptions ParseReadOptions(const OptionMap& options, const Schema& schema, const Settings& settings);

/// The options that reading and writing share: sep, quote, escape, comment and lineSep.
CsvDialect ParseDialect(const OptionMap& options);

}  // namespace firesteel::core::csv
