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

/// They also move every date this many eras ahead, so that all their divisions are of unsigned numbers.
inline constexpr int64_t kErasAhead = int64_t{1} << 23U;

/// Requires a date that exists.
constexpr int64_t ToDays(const CivilDate& date) {
  const auto year = static_cast<uint64_t>(date.year + (400 * kErasAhead) - (date.month <= 2 ? 1 : 0));
  const auto month = static_cast<uint32_t>(date.month > 2 ? date.month - 3 : date.month + 9);
  const uint64_t century = year / 100;
  const uint64_t days_before = (year * 365) + (year / 4) - century + (century / 4) + (((153 * month) + 2) / 5);
  return static_cast<int64_t>(days_before) + date.day - 1 - kDaysBeforeEpoch - (kErasAhead * kDaysPerEra);
}

/// By Neri and Schneider's method: centuries, years and months are each a linear function of the days, rounded down.
constexpr CivilDate ToCivil(int64_t days) {
  const uint64_t quarters = (4 * static_cast<uint64_t>(days + kDaysBeforeEpoch + (kErasAhead * kDaysPerEra))) + 3;
  const uint64_t century = quarters / kDaysPerEra;
  const uint32_t quarters_of_century = static_cast<uint32_t>(quarters % kDaysPerEra) | 3U;
  const uint32_t year_of_century = quarters_of_century / 1461;
  const uint32_t day_of_year = quarters_of_century % 1461 / 4;
  const uint32_t month_and_day = (2141 * day_of_year) + 197'913;
  const bool next_year = day_of_year >= 306;
  return {.year = static_cast<int32_t>((century * 100) + year_of_century + (next_year ? 1 : 0) - (400 * kErasAhead)),
          .month = static_cast<int32_t>((month_and_day >> 16U) - (next_year ? 12 : 0)),
          .day = static_cast<int32_t>(((month_and_day & 0xFFFFU) / 2141) + 1)};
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
