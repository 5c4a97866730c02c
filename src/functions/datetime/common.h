#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/calendar.h"
#include "formats/intervals.h"
#include "formats/time_zone.h"
#include "functions/operators/number_operators.h"
#include "functions/registry.h"
#include "functions/row_adapter.h"

// What the date and time functions share.
namespace firesteel::core {

inline constexpr std::string_view kDatetimeFamily = "Date and time";

inline constexpr RowError kDatetimeOutOfRange{kArithmeticOverflow,
                                              "The result for {0} is beyond the range of dates and timestamps."};
inline constexpr RowError kIntervalOverflow{kIntervalTooLong, "The result for {0} is too long for an interval."};
inline constexpr ErrorClass kDatetimeOverflow{"DATETIME_OVERFLOW", "22008", ErrorKind::kArithmetic};

constexpr int32_t MonthsApart(const CivilDate& start, const CivilDate& end) {
  return ((end.year - start.year) * kMonthsPerYear) + end.month - start.month;
}

constexpr bool IsTimeOfDay(int32_t hour, int32_t minute, int64_t micros) {
  return hour >= 0 && hour < 24 && minute >= 0 && minute < 60 && micros >= 0 && micros < kMicrosPerMinute;
}

template <typename T>
RowResult<T> OrReject(const std::optional<T>& value, const RowError& error) {
  return value ? RowResult<T>(*value) : Reject(error);
}

template <typename T>
RowResult<T> FitOrReject(Int128 value, const RowError& error) {
  return value == static_cast<T>(value) ? RowResult<T>(static_cast<T>(value)) : Reject(error);
}

/// The request, for a function whose errors are raised with ANSI mode off too.
BindRequest Strictly(const BindRequest& request);

/// A function whose logic depends on the session's time zone.
ScalarFunction ZonedFunction(RowLogic (*logic)(const TimeZone& zone));

/// A timestamp type, and the zone in which its values are read as a wall clock.
struct Clock {
  DataType type;
  TimeZone zone;
};

/// TIMESTAMP_NTZ for itself, and TIMESTAMP for every other type.
Clock ClockFor(const DataType& type, const Settings& settings);

/// Months and days move the wall clock; microseconds are time that passes. Nothing if the result is out of range.
std::optional<int64_t> AddToTimestamp(int64_t instant, const CalendarInterval& interval, const TimeZone& zone);

/// An interval of any type, told apart by how it is stored. The whole days of a day-time interval are set apart.
constexpr CalendarInterval AsCalendarInterval(int32_t months) { return {.months = months}; }
constexpr CalendarInterval AsCalendarInterval(int64_t micros) {
  return {.days = static_cast<int32_t>(micros / kMicrosPerDay), .microseconds = micros % kMicrosPerDay};
}
inline CalendarInterval AsCalendarInterval(Int128 packed) { return CalendarInterval::Unpack(packed); }

/// Remembers what was made from the last text seen: a pattern, zone or unit is nearly always the same in every row.
template <typename T>
class TextMemo {
 public:
  template <typename Make>
  const T& Get(std::string_view text, const Make& make) {
    if (!value_ || text != text_) [[unlikely]] {
      value_ = make(text);
      text_ = text;
    }
    return *value_;
  }

 private:
  std::string text_;
  std::optional<T> value_;
};

template <typename T, T (*kMake)(std::string_view)>
class LastSeen {
 public:
  const T& operator()(std::string_view text) { return memo_.Get(text, kMake); }

 private:
  TextMemo<T> memo_;
};

using LastZone = LastSeen<TimeZone, TimeZone::Named>;

/// date_add for a `sign` of 1, and date_sub for -1.
ScalarBinding BindAddDays(const BindRequest& request, int sign);

}  // namespace firesteel::core
