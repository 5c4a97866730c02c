#include "sources/csv/values.h"

#include <algorithm>
#include <limits>
#include <string>

#include "formats/decimals.h"

namespace firesteel::core::csv {
namespace {

template <typename T>
std::optional<T> ReadSpecialFloating(std::string_view text, const ReadOptions& options) {
  if (text == options.nan_value) return std::numeric_limits<T>::quiet_NaN();
  if (text == options.positive_infinity) return std::numeric_limits<T>::infinity();
  if (text == options.negative_infinity) return -std::numeric_limits<T>::infinity();
  return std::nullopt;
}

/// Whether each comma is followed by exactly three digits of the whole part, as in 1,234,567.5.
bool GroupsThousands(std::string_view text) {
  constexpr size_t kGroupWithComma = 4;
  const size_t point = std::min(text.find('.'), text.size());
  for (size_t place = text.find(','); place < text.size(); ++place) {
    const bool wants_comma = place < point && (point - place) % kGroupWithComma == 0;
    if (wants_comma != (text[place] == ',')) return false;
  }
  return true;
}

/// A cast reads a spreadsheet's day number, such as 45306, as a year.
bool FallsBackToCast(std::string_view text, const TimeFormat& format, const ReadOptions& options) {
  constexpr size_t kYearDigits = 4;
  const std::string_view bare = Trim(text);
  const bool is_day_number = bare.size() > kYearDigits && std::ranges::all_of(bare, IsDigit);
  return format.falls_back_to_cast && !(is_day_number && options.mode == Mode::kStrict);
}

}  // namespace

std::optional<bool> ReadBoolean(std::string_view text) {
  if (text == "true" || EqualsIgnoreCase(text, "true")) return true;
  if (text == "false" || EqualsIgnoreCase(text, "false")) return false;
  return std::nullopt;
}

std::optional<double> ReadDouble(std::string_view text, const ReadOptions& options) {
  return ReadSpecialFloating<double>(text, options).or_else([&] { return ParseDouble(text); });
}

std::optional<float> ReadFloat(std::string_view text, const ReadOptions& options) {
  return ReadSpecialFloating<float>(text, options).or_else([&] { return ParseFloat(text); });
}

std::optional<Int128> ReadDecimal(std::string_view text, const DataType& type, const ReadOptions& options) {
  std::string without_commas;
  if (text.contains(',')) {
    // Spark drops every comma, and so reads the decimal comma of 1,5 as 15.
    if (options.mode == Mode::kStrict && !GroupsThousands(text)) return std::nullopt;
    without_commas = text;
    std::erase(without_commas, ',');
    text = without_commas;
  }
  const std::expected<Int128, DecimalFault> value = ParseDecimal(text, type.precision(), type.scale());
  return value ? std::optional(*value) : std::nullopt;
}

std::optional<int32_t> ReadDate(std::string_view text, const ReadOptions& options) {
  const TimeFormat& format = options.date_format;
  const std::optional<int32_t> days = format.pattern ? format.pattern->ParseDate(text) : std::nullopt;
  return days || !FallsBackToCast(text, format, options) ? days : ParseDate(text);
}

std::optional<int64_t> ReadTimestamp(std::string_view text, const ReadOptions& options) {
  const TimeFormat& format = options.timestamp_format;
  const std::optional<int64_t> time =
      format.pattern ? format.pattern->ParseTimestamp(text, options.zone) : std::nullopt;
  return time || !FallsBackToCast(text, format, options) ? time : ParseTimestamp(text, options.zone);
}

std::optional<int64_t> ReadTimestampNtz(std::string_view text, const ReadOptions& options) {
  const TimeFormat& format = options.timestamp_ntz_format;
  if (!format.pattern && !FallsBackToCast(text, format, options)) return std::nullopt;
  const std::optional<TimestampParts> parts =
      format.pattern ? format.pattern->ParseParts(text) : ParseTimestampParts(text);
  if (!parts || !parts->days || parts->zone) return std::nullopt;
  return ToMicros(*parts->days, parts->time_of_day);
}

}  // namespace firesteel::core::csv
