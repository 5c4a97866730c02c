#include "functions/datetime/common.h"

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
  if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || micros < 0 || micros > kMicrosPerMinute)
    return Reject(kNoSuchTime);
  const std::optional<int64_t> local = ToMicros(*days, static_cast<int64_t>(TimeInMicros(hour, minute, micros)));
  return OrReject(local ? zone.ToInstant(*local) : std::nullopt, kDatetimeOutOfRange);
}

ScalarBinding BindMakeTimestamp(const BindRequest& request) {
  const DataType seconds = DataType::Decimal(16, 6);
  const Clock clock = ClockFor(request.name.ends_with("_ntz") ? kTimestampNtz : kTimestamp, request.settings);
  if (request.arguments.size() == 6) {
    return RowLogic([zone = clock.zone](int32_t year, int32_t month, int32_t day, int32_t hour, int32_t minute,
                                        int64_t micros) {
             return MakeInstant({year, month, day}, hour, minute, micros, zone);
           })
        .Takes({kInt, kInt, kInt, kInt, kInt, seconds})
        .Gives(clock.type)
        .Bind(request);
  }
  return RowLogic([zones = LastSeen<std::optional<TimeZone>, TimeZone::Find>()](
                      int32_t year, int32_t month, int32_t day, int32_t hour, int32_t minute, int64_t micros,
                      std::string_view id) mutable {
           const std::optional<TimeZone>& zone = zones(id);
           return zone ? MakeInstant({year, month, day}, hour, minute, micros, *zone) : Reject(kNoSuchZone);
         })
      .Takes({kInt, kInt, kInt, kInt, kInt, seconds, kString})
      .Gives(kTimestamp)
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
  functions.push_back(
      {.names = {"make_timestamp", "make_timestamp_ltz", "try_make_timestamp", "try_make_timestamp_ltz"},
       .summary = "The timestamp with a year, month, day, hour, minute, second and, optionally, time zone.",
       .example = "SELECT make_timestamp(2024, 2, 29, 13, 45, 30.5)",
       .result = "2024-02-29 13:45:30.5",
       .min_arguments = 6,
       .max_arguments = 7,
       .body = ScalarFunction{.bind = BindMakeTimestamp}});
  functions.push_back(
      {.names = {"make_timestamp_ntz", "try_make_timestamp_ntz"},
       .summary = "The timestamp without a time zone that has a year, month, day, hour, minute and second.",
       .example = "SELECT make_timestamp_ntz(2024, 2, 29, 13, 45, 60)",
       .result = "2024-02-29 13:46:00",
       .min_arguments = 6,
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
