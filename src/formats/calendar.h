#pragma once

#include <cstdint>
#include <optional>

// The proleptic Gregorian calendar. Days and microseconds count from 1970-01-01.
namespace firesteel::core {

inline constexpr int64_t kMicrosPerMilli = 1000;
inline constexpr int64_t kMicrosPerSecond = 1'000'000;
inline constexpr int64_t kMicrosPerMinute = 60 * kMicrosPerSecond;
inline constexpr int64_t kMicrosPerHour = 60 * kMicrosPerMinute;
inline constexpr int64_t kMicrosPerDay = 24 * kMicrosPerHour;
inline constexpr int64_t kSecondsPerDay = 86'400;
inline constexpr int64_t kDaysPerEra = 146'097;  ///< The calendar repeats itself every 400 years.
inline constexpr int kMonthsPerYear = 12;
inline constexpr int kDaysPerWeek = 7;

/// `divisor` is positive.
constexpr int64_t FloorDivide(int64_t value, int64_t divisor) {
  return (value / divisor) - (value % divisor < 0 ? 1 : 0);
}
constexpr int64_t FloorModulo(int64_t value, int64_t divisor) {
  return (value % divisor) + (value % divisor < 0 ? divisor : 0);
}

struct CivilDate {
  int32_t year = 1970;
  int32_t month = 1;
  int32_t day = 1;

  bool operator==(const CivilDate&) const = default;
};

constexpr bool IsLeapYear(int32_t year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }

constexpr int32_t DaysInMonth(int32_t year, int32_t month) {
  if (month == 2) return IsLeapYear(year) ? 29 : 28;
  return month == 4 || month == 6 || month == 9 || month == 11 ? 30 : 31;
}

/// Days from 0000-03-01 to 1970-01-01. The two conversions start years in March, which puts the leap day last.
inline constexpr int64_t kDaysBeforeEpoch = 719'468;

/// Requires a date that exists.
constexpr int64_t ToDays(const CivilDate& date) {
  const int64_t year = int64_t{date.year} - (date.month <= 2 ? 1 : 0);
  const int64_t year_of_era = FloorModulo(year, 400);
  const int64_t month = date.month > 2 ? date.month - 3 : date.month + 9;
  const int64_t day_of_year = (((153 * month) + 2) / 5) + date.day - 1;
  const int64_t day_of_era = (year_of_era * 365) + (year_of_era / 4) - (year_of_era / 100) + day_of_year;
  return (FloorDivide(year, 400) * kDaysPerEra) + day_of_era - kDaysBeforeEpoch;
}

constexpr CivilDate ToCivil(int64_t days) {
  const int64_t era = FloorDivide(days + kDaysBeforeEpoch, kDaysPerEra);
  const auto day_of_era = static_cast<uint32_t>(days + kDaysBeforeEpoch - (era * kDaysPerEra));
  const uint32_t year_of_era = (day_of_era - (day_of_era / 1460) + (day_of_era / 36524) - (day_of_era / 146096)) / 365;
  const uint32_t day_of_year = day_of_era - ((365 * year_of_era) + (year_of_era / 4) - (year_of_era / 100));
  const uint32_t month = ((5 * day_of_year) + 2) / 153;
  return {.year = static_cast<int32_t>((era * 400) + year_of_era + (month >= 10 ? 1 : 0)),
          .month = static_cast<int32_t>(month < 10 ? month + 3 : month - 9),
          .day = static_cast<int32_t>(day_of_year - (((153 * month) + 2) / 5) + 1)};
}

/// Nothing if the date does not exist or is beyond the range of DATE.
constexpr std::optional<int32_t> ToCheckedDays(const CivilDate& date) {
  if (date.month < 1 || date.month > kMonthsPerYear) return std::nullopt;
  if (date.day < 1 || date.day > DaysInMonth(date.year, date.month)) return std::nullopt;
  const int64_t days = ToDays(date);
  if (days != static_cast<int32_t>(days)) return std::nullopt;
  return static_cast<int32_t>(days);
}

/// The microseconds of a day plus a time. Nothing beyond the range of TIMESTAMP.
constexpr std::optional<int64_t> ToMicros(int64_t days, int64_t time_of_day = 0) {
  const __int128 micros = (static_cast<__int128>(days) * kMicrosPerDay) + time_of_day;
  if (micros != static_cast<int64_t>(micros)) return std::nullopt;
  return static_cast<int64_t>(micros);
}

constexpr int32_t DayOf(int64_t micros) { return static_cast<int32_t>(FloorDivide(micros, kMicrosPerDay)); }
constexpr int64_t TimeOfDay(int64_t micros) { return FloorModulo(micros, kMicrosPerDay); }

/// 0 for Monday to 6 for Sunday.
constexpr int32_t Weekday(int64_t days) { return static_cast<int32_t>(FloorModulo(days + 3, kDaysPerWeek)); }

/// From 1.
constexpr int32_t DayOfYear(int64_t days) { return static_cast<int32_t>(days - ToDays({ToCivil(days).year}) + 1); }

/// The same day of a later month, or that month's last day if it is shorter.
constexpr int64_t AddMonths(int64_t days, int32_t months) {
  const CivilDate date = ToCivil(days);
  const int64_t total = (int64_t{date.year} * kMonthsPerYear) + date.month - 1 + months;
  const auto year = static_cast<int32_t>(FloorDivide(total, kMonthsPerYear));
  const auto month = static_cast<int32_t>(FloorModulo(total, kMonthsPerYear) + 1);
  const int32_t last = DaysInMonth(year, month);
  return ToDays({year, month, date.day < last ? date.day : last});
}

}  // namespace firesteel::core
