#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/int128.h"
#include "column/data_type.h"
#include "formats/datetime_pattern.h"
#include "formats/option_map.h"

// One field of a text record as a value, by the rules of Spark's readers, which are not those of a cast.
namespace firesteel::core {

/// What becomes of a record that does not fit the schema.
enum class ParseMode : uint8_t {
  kStrict,  ///< The mode is unset. Unlike FAILFAST, it checks the shape of every record, whichever columns are read.
  kPermissive,
  kDropMalformed,
  kFailFast,
};

/// A date or timestamp option. Without a pattern, text is read as a cast reads it.
struct TimeFormat {
  std::optional<DatetimePattern> pattern;
  std::string text;
  bool falls_back_to_cast = true;
};

struct ValueOptions {
  ParseMode mode = ParseMode::kStrict;
  std::string nan_value;
  std::string positive_infinity;
  std::string negative_infinity;
  TimeFormat date_format;
  TimeFormat timestamp_format;
  TimeFormat timestamp_ntz_format;
  TimeZone zone;
  bool prefers_timestamp_ntz = false;  ///< When types are inferred.
};

/// Reads nanValue, positiveInf, negativeInf, the date and timestamp formats and timeZone.
ValueOptions ParseValueOptions(const OptionMap& options, ParseMode mode, const Settings& settings);

/// The option `mode`. Throws if it names none.
std::optional<ParseMode> FindParseMode(const OptionMap& options);

/// The name of the column that receives the text of malformed records.
std::string CorruptColumnName(const OptionMap& options, const Settings& settings);

/// The place of that column, if the fields have it. Throws unless it is a STRING.
std::optional<size_t> FindCorruptColumn(std::span<const Field> fields, std::string_view name);

std::optional<bool> ReadBoolean(std::string_view text);
std::optional<double> ReadDouble(std::string_view text, const ValueOptions& options);
std::optional<float> ReadFloat(std::string_view text, const ValueOptions& options);
std::optional<Int128> ReadDecimal(std::string_view text, const DataType& type, const ValueOptions& options);
std::optional<int32_t> ReadDate(std::string_view text, const ValueOptions& options);
std::optional<int64_t> ReadTimestamp(std::string_view text, const ValueOptions& options);
std::optional<int64_t> ReadTimestampNtz(std::string_view text, const ValueOptions& options);

}  // namespace firesteel::core
