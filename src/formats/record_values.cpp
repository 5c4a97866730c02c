#include "formats/record_values.h"

#include <algorithm>
#include <limits>
#include <string>

#include "formats/datetime_settings.h"
#include "formats/decimals.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kInvalidCorruptColumn{"INVALID_CORRUPT_RECORD_TYPE", "42804", ErrorKind::kAnalysis};

const Setting<std::string> kCorruptColumn{"spark.sql.columnNameOfCorruptRecord", "_corrupt_record"};

TimeFormat FindTimeFormat(const OptionMap& options, std::string_view key, const Settings& settings) {
  const std::optional<std::string> text = options.Find(key);
  if (!text) return {};
  return {.pattern = DatetimePattern(*text, DatetimePattern::Use::kParse, settings),
          .text = *text,
          .falls_back_to_cast = options.FindBoolean("enableDateTimeParsingFallback")
                                    .value_or(TimeParserPolicyOf(settings) == TimeParserPolicy::kLegacy)};
}

template <typename T>
std::optional<T> ReadSpecialFloating(std::string_view text, const ValueOptions& options) {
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
bool FallsBackToCast(std::string_view text, const TimeFormat& format, const ValueOptions& options) {
  constexpr size_t kYearDigits = 4;
  const std::string_view bare = Trim(text);
  const bool is_day_number = bare.size() > kYearDigits && std::ranges::all_of(bare, IsDigit);
  return format.falls_back_to_cast && !(is_day_number && options.mode == ParseMode::kStrict);
}

}  // namespace

ValueOptions ParseValueOptions(const OptionMap& options, ParseMode mode, const Settings& settings) {
  options.Refuse("locale", "en-US");
  return {.mode = mode,
          .nan_value = options.Find("nanValue").value_or("NaN"),
          .positive_infinity = options.Find("positiveInf").value_or("Inf"),
          .negative_infinity = options.Find("negativeInf").value_or("-Inf"),
          .date_format = FindTimeFormat(options, "dateFormat", settings),
          .timestamp_format = FindTimeFormat(options, "timestampFormat", settings),
          .timestamp_ntz_format = FindTimeFormat(options, "timestampNTZFormat", Settings()),  // No legacy rules.
          .zone = FindTimeZone(options, settings),
          .prefers_timestamp_ntz = DefaultTimestampType(settings) == TypeId::kTimestampNtz};
}

std::optional<ParseMode> FindParseMode(const OptionMap& options) {
  const std::optional<std::string> mode = options.Find("mode");
  if (!mode) return std::nullopt;
  if (EqualsIgnoreCase(*mode, "DROPMALFORMED")) return ParseMode::kDropMalformed;
  if (EqualsIgnoreCase(*mode, "FAILFAST")) return ParseMode::kFailFast;
  if (EqualsIgnoreCase(*mode, "PERMISSIVE")) return ParseMode::kPermissive;
  FailInvalidOption("mode", *mode, "PERMISSIVE, DROPMALFORMED or FAILFAST");
}

std::string CorruptColumnName(const OptionMap& options, const Settings& settings) {
  return options.Find("columnNameOfCorruptRecord").value_or(settings.Get(kCorruptColumn));
}

std::optional<size_t> FindCorruptColumn(std::span<const Field> fields, std::string_view name) {
  const auto found = std::ranges::find(fields, name, &Field::name);
  if (found == fields.end()) return std::nullopt;
  if (!found->type.Is(TypeId::kString)) {
    Fail(kInvalidCorruptColumn, "The corrupt-record column {} must be a STRING, not {}.", QuoteName(name),
         found->type.ToSql());
  }
  return found - fields.begin();
}

std::optional<bool> ReadBoolean(std::string_view text) {
  if (text == "true" || EqualsIgnoreCase(text, "true")) return true;
  if (text == "false" || EqualsIgnoreCase(text, "false")) return false;
  return std::nullopt;
}

std::optional<double> ReadDouble(std::string_view text, const ValueOptions& options) {
  return ReadSpecialFloating<double>(text, options).or_else([&] { return ParseDouble(text); });
}

std::optional<float> ReadFloat(std::string_view text, const ValueOptions& options) {
  return ReadSpecialFloating<float>(text, options).or_else([&] { return ParseFloat(text); });
}

std::optional<Int128> ReadDecimal(std::string_view text, const DataType& type, const ValueOptions& options) {
  std::string without_commas;
  if (text.contains(',')) {
    // Spark drops every comma, and so reads the decimal comma of 1,5 as 15.
    if (options.mode == ParseMode::kStrict && !GroupsThousands(text)) return std::nullopt;
    without_commas = text;
    std::erase(without_commas, ',');
    text = without_commas;
  }
  const std::expected<Int128, DecimalFault> value = ParseDecimal(text, type.precision(), type.scale());
  return value ? std::optional(*value) : std::nullopt;
}

std::optional<int32_t> ReadDate(std::string_view text, const ValueOptions& options) {
  const TimeFormat& format = options.date_format;
  const std::optional<int32_t> days = format.pattern ? format.pattern->ParseDate(text) : std::nullopt;
  return days || !FallsBackToCast(text, format, options) ? days : ParseDate(text);
}

std::optional<int64_t> ReadTimestamp(std::string_view text, const ValueOptions& options) {
  const TimeFormat& format = options.timestamp_format;
  const std::optional<int64_t> time =
      format.pattern ? format.pattern->ParseTimestamp(text, options.zone) : std::nullopt;
  return time || !FallsBackToCast(text, format, options) ? time : ParseTimestamp(text, options.zone);
}

std::optional<int64_t> ReadTimestampNtz(std::string_view text, const ValueOptions& options) {
  const TimeFormat& format = options.timestamp_ntz_format;
  if (!format.pattern && !FallsBackToCast(text, format, options)) return std::nullopt;
  const std::optional<TimestampParts> parts =
      format.pattern ? format.pattern->ParseParts(text) : ParseTimestampParts(text);
  if (!parts || !parts->days || parts->zone) return std::nullopt;
  return ToMicros(*parts->days, parts->time_of_day);
}

}  // namespace firesteel::core
