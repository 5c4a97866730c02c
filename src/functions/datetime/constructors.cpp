#include "formats/datetime_settings.h"
#include "formats/times.h"
#include "functions/argument_checks.h"
#include "functions/coercion.h"
#include "functions/datetime/common.h"
#include "functions/datetime/times.h"

// Dates, timestamps and intervals made from their fields.
namespace firesteel::core {
namespace {

using enum TypeId;

constexpr ErrorClass kFieldOutOfBounds{"DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION", "22023", ErrorKind::kDateTime};
constexpr RowError kNoSuchDate{kFieldOutOfBounds, "There is no date with year {0}, month {1} and day {2}."};
constexpr RowError kNoSuchTime{kFieldOutOfBounds, "There is no time with hour {3}, minute {4} and second {5}."};
constexpr RowError kFractionOfLeapSecond{{"INVALID_FRACTION_OF_SECOND", "22023", ErrorKind::kDateTime},
                                         "The seconds must be from 0 to 60, not {5}."};
constexpr RowError kFieldsOverflow{kArithmeticOverflow, "The fields are too large for an interval."};
constexpr RowError kNoSuchZone{kInvalidTimeZone,
                               "{6} is not a time zone. Name a region or an offset, such as '+01:00'."};

Int128 TimeInMicros(int32_t hours, int32_t minutes, int64_t micros) {
  return (Int128{hours} * kMicrosPerHour) + (Int128{minutes} * kMicrosPerMinute) + micros;
}

/// Second 60 is the start of the next minute.
RowResult<int64_t> MakeInstant(const CivilDate& date, int32_t hour, int32_t minute, int64_t micros,
                               const TimeZone& zone) {
  if (micros > kMicrosPerMinute && micros < kMicrosPerMinute + kMicrosPerSecond) return Reject(kFractionOfLeapSecond);
  const std::optional<int32_t> days = ToCheckedDays(date);
  if (!days) return Reject(kNoSuchDate);
  if (!IsTimeOfDay(hour, minute, micros == kMicrosPerMinute ? 0 : micros)) return Reject(kNoSuchTime);
  const std::optional<int64_t> local = ToMicros(*days, static_cast<int64_t>(TimeInMicros(hour, minute, micros)));
  return OrReject(local ? zone.ToInstant(*local) : std::nullopt, kDatetimeOutOfRange);
}

RowResult<int64_t> MakeInstant(int32_t date, int64_t time, const TimeZone& zone) {
  const std::optional<int64_t> local = ToMicros(date, MicrosOfTime(time));
  return OrReject(local ? zone.ToInstant(*local) : std::nullopt, kDatetimeOutOfRange);
}

/// The logic for a date, and optionally a time and a zone. None of them converts implicitly.
RowLogic FromDateAndTime(const BindRequest& request, const TimeZone& zone) {
  const DataType& date_type = request.arguments[0].type;
  if (!date_type.Is(kDate) && !date_type.Is(kNull)) FailArgumentType(request, 0, "DATE");
  if (request.arguments.size() == 1) {
    return RowLogic([zone](int32_t date) { return MakeInstant(date, 0, zone); }).Takes({kDate});
  }
  const DataType time_type = ExpectTime(request, 1);
  if (request.arguments.size() == 2) {
    return RowLogic([zone](int32_t date, int64_t time) { return MakeInstant(date, time, zone); })
        .Takes({kDate, time_type});
  }
  return RowLogic([zones = LastZone()](int32_t date, int64_t time, std::string_view id) mutable {
           return MakeInstant(date, time, zones(id));
         })
      .Takes({kDate, time_type, kString});
}

ScalarBinding BindFromDateAndTime(const BindRequest& request) {
  const bool is_ntz = request.name.ends_with("_ntz");
  const Clock clock = ClockFor(is_ntz ? kTimestampNtz : kTimestamp, request.settings);
  RowLogic logic = FromDateAndTime(request, clock.zone).Gives(clock.type);
  if (is_ntz) logic.AlwaysNullable();
  // Spark's try_ forms catch nothing here.
  return logic.Bind({"make_timestamp", request.arguments, ErrorMode::kAnsi, request.settings});
}

TypeId TimestampTypeOf(const BindRequest& request) {
  if (request.name.ends_with("_ntz")) return kTimestampNtz;
  return request.name.ends_with("_ltz") ? kTimestamp : DefaultTimestampType(request.settings);
}

std::string PrintMakeTimestamp(std::string_view name, std::span<const std::string> arguments) {
  if (name == "try_make_timestamp" && arguments.size() == 7) arguments = arguments.first(6);
  const std::string list = JoinText(arguments, ", ");
  if (arguments.size() < 6 && name.ends_with("_ltz")) return Format("make_timestamp({})", list);
  if (arguments.size() < 6 && name == "try_make_timestamp_ntz") return Format("{}(make_timestamp_ntz({}))", name, list);
  return Format("{}({})", name, list);
}

ScalarBinding BindMakeTimestamp(const BindRequest& request) {
  const size_t count = request.arguments.size();
  if (count <= (request.name.ends_with("_ntz") ? 2 : 3)) return BindFromDateAndTime(request);
  if (count < 6) {
    Fail(kWrongArgumentCount, "The function {} takes a date and a time, or six fields, but was given {} arguments.",
         QuoteName(request.name), count);
  }
  const DataType seconds = DataType::Decimal(16, 6);
  const Clock clock = ClockFor(TimestampTypeOf(request), request.settings);
  if (count == 6) {
    return RowLogic([zone = clock.zone](int32_t year, int32_t month, int32_t day, int32_t hour, int32_t minute,
                                        int64_t micros) {
             return MakeInstant({year, month, day}, hour, minute, micros, zone);
           })
        .Takes({kInt, kInt, kInt, kInt, kInt, seconds})
        .Gives(clock.type)
        .Bind(request);
  }
  return RowLogic([zones = LastSeen<std::optional<TimeZone>, TimeZone::Find>(), is_ntz = clock.type.Is(kTimestampNtz)](
                      int32_t year, int32_t month, int32_t day, int32_t hour, int32_t minute, int64_t micros,
                      std::string_view id) mutable {
           const std::optional<TimeZone>& zone = zones(id);
           return zone ? MakeInstant({year, month, day}, hour, minute, micros, is_ntz ? TimeZone() : *zone)
                       : Reject(kNoSuchZone);
         })
      .Takes({kInt, kInt, kInt, kInt, kInt, seconds, kString})
      .Gives(clock.type)
      .Bind(request);
}

RowLogic MakeDate() {
  return RowLogic([](int32_t year, int32_t month, int32_t day) {
           return OrReject(ToCheckedDays({year, month, day}), kNoSuchDate);
         })
      .Gives(kDate);
}

RowLogic MakeInterval() {
  return RowLogic([](int32_t years, int32_t months, int32_t weeks, int32_t days, int32_t hours, int32_t minutes,
                     int64_t micros) -> RowResult<Int128> {
           const auto all_months = FitOrReject<int32_t>((Int128{years} * kMonthsPerYear) + months, kFieldsOverflow);
           const auto all_days = FitOrReject<int32_t>((Int128{weeks} * kDaysPerWeek) + days, kFieldsOverflow);
           const auto time = FitOrReject<int64_t>(TimeInMicros(hours, minutes, micros), kFieldsOverflow);
           if (!all_months || !all_days || !time) return Reject(kFieldsOverflow);
           return CalendarInterval{*all_months, *all_days, *time}.Pack();
         })
      .Takes({kInt, kInt, kInt, kInt, kInt, kInt, DataType::Decimal(18, 6)});
}

ScalarBinding BindMakeDayTimeInterval(const BindRequest& request) {
  return RowLogic([](int32_t days, int32_t hours, int32_t minutes, int64_t micros) {
           return FitOrReject<int64_t>((Int128{days} * kMicrosPerDay) + TimeInMicros(hours, minutes, micros),
                                       kIntervalOverflow);
         })
      .Takes({kInt, kInt, kInt, DataType::Decimal(18, 6)})
      .Gives(kDayTimeInterval)
      .Bind(Strictly(request));
}

ScalarBinding BindMakeYearMonthInterval(const BindRequest& request) {
  return RowLogic([](int32_t years, int32_t months) {
           return FitOrReject<int32_t>((Int128{years} * kMonthsPerYear) + months, kIntervalOverflow);
         })
      .Gives(kYearMonthInterval)
      .Bind(Strictly(request));
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"make_date"},
                       .summary = "The date with a year, month and day.",
                       .example = "SELECT make_date(2024, 2, 29)",
                       .result = "2024-02-29",
                       .min_arguments = 3,
                       .body = RowFunction(MakeDate())});
  functions.push_back({.names = {"make_timestamp", "try_make_timestamp"},
                       .summary = "The timestamp of a date and optionally a time, or of six fields from year to "
                                  "second. A time zone may follow.",
                       .example = "SELECT make_timestamp(2024, 2, 29, 13, 45, 30.5)",
                       .result = "2024-02-29 13:45:30.5",
                       .min_arguments = 1,
                       .max_arguments = 7,
                       .print = PrintMakeTimestamp,
                       .body = ScalarFunction{.bind = BindMakeTimestamp}});
  functions.push_back({.names = {"make_timestamp_ltz", "try_make_timestamp_ltz"},
                       .summary = "As make_timestamp, but an instant whatever spark.sql.timestampType says.",
                       .example = "SELECT make_timestamp_ltz(DATE '2024-02-29', TIME '13:45', '+01:00')",
                       .result = "2024-02-29 12:45:00",
                       .min_arguments = 2,
                       .max_arguments = 7,
                       .print = PrintMakeTimestamp,
                       .body = ScalarFunction{.bind = BindMakeTimestamp}});
  functions.push_back(
      {.names = {"make_timestamp_ntz", "try_make_timestamp_ntz"},
       .summary = "The timestamp without a time zone of a date and a time, or of six fields from year to second.",
       .example = "SELECT make_timestamp_ntz(2024, 2, 29, 13, 45, 60)",
       .result = "2024-02-29 13:46:00",
       .min_arguments = 2,
       .max_arguments = 6,
       .print = PrintMakeTimestamp,
       .body = ScalarFunction{.bind = BindMakeTimestamp}});
  functions.push_back({.names = {"make_interval", "try_make_interval"},
                       .summary = "The interval of some years, months, weeks, days, hours, minutes and seconds.",
                       .example = "SELECT make_interval(1, 2, 0, 3)",
                       .result = "1 years 2 months 3 days",
                       .max_arguments = 7,
                       .defaults = {"0", "0", "0", "0", "0", "0", "0.000000"},
                       .body = RowFunction(MakeInterval())});
  functions.push_back({.names = {"make_dt_interval"},
                       .summary = "The day-time interval of some days, hours, minutes and seconds.",
                       .example = "SELECT make_dt_interval(1, 36)",
                       .result = "INTERVAL '2 12:00:00' DAY TO SECOND",
                       .max_arguments = 4,
                       .defaults = {"0", "0", "0", "0.000000"},
                       .body = ScalarFunction{.bind = BindMakeDayTimeInterval}});
  functions.push_back({.names = {"make_ym_interval"},
                       .summary = "The year-month interval of some years and months.",
                       .example = "SELECT make_ym_interval(1, 14)",
                       .result = "INTERVAL '2-2' YEAR TO MONTH",
                       .max_arguments = 2,
                       .defaults = {"0", "0"},
                       .body = ScalarFunction{.bind = BindMakeYearMonthInterval}});
}

const FunctionFamily kConstructors{kDatetimeFamily, Declare};

}  // namespace
}  // namespace firesteel::core
