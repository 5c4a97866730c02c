#include "formats/julian_calendar.h"

#include <algorithm>

#include "formats/calendar.h"

namespace firesteel::core {
namespace {

constexpr int64_t kDaysPerFourYears = 1461;
/// From the Julian 0000-03-01 to 1970-01-01. As in calendar.h, years start in March.
constexpr int64_t kJulianDaysBeforeEpoch = 719'470;

CivilDate ToJulianDate(int64_t days) {
  const int64_t year = FloorDivide((4 * (days + kJulianDaysBeforeEpoch)) + 3, kDaysPerFourYears);
  const int64_t day_of_year = days + kJulianDaysBeforeEpoch - FloorDivide(year * kDaysPerFourYears, 4);
  const int64_t month = ((5 * day_of_year) + 2) / 153;
  return {.year = static_cast<int32_t>(year + (month >= 10 ? 1 : 0)),
          .month = static_cast<int32_t>(month < 10 ? month + 3 : month - 9),
          .day = static_cast<int32_t>(day_of_year - (((153 * month) + 2) / 5) + 1)};
}

int64_t FromJulianDate(const CivilDate& date) {
  const int64_t year = int64_t{date.year} - (date.month <= 2 ? 1 : 0);
  const int64_t day_of_year = ToDays(date) - ToDays({static_cast<int32_t>(year), 3, 1});
  return FloorDivide(year * kDaysPerFourYears, 4) + day_of_year - kJulianDaysBeforeEpoch;
}

/// What java.util takes a zone's offset to be before 1900: today's, without summer time.
int64_t StandardOffsetMicros(const TimeZone& zone) {
  const auto offset_in = [&](int32_t month) { return zone.OffsetAt(ToDays({2030, month, 1}) * kMicrosPerDay); };
  return std::min(offset_in(1), offset_in(7)) * kMicrosPerSecond;
}

/// Within a day of the start of the range, nothing converts.
bool Converts(int64_t micros) { return micros < kFirstAgreedInstant && ToMicros(DayOf(micros) - 1).has_value(); }

}  // namespace

int32_t DaysFromJulian(int32_t days) {
  if (days >= kFirstGregorianDay) return days;
  // A leap day that only the Julian calendar has becomes the first of March.
  return static_cast<int32_t>(std::max<int64_t>(ToDays(ToJulianDate(days)), INT32_MIN));
}

int32_t DaysToJulian(int32_t days) {
  if (days >= kFirstGregorianDay) return days;
  // The ten days that the reform dropped become the first day after it.
  return static_cast<int32_t>(std::clamp<int64_t>(FromJulianDate(ToCivil(days)), INT32_MIN, kFirstGregorianDay));
}

int64_t InstantFromJulian(int64_t micros, const TimeZone& zone) {
  if (!Converts(micros)) return micros;
  const int64_t local = micros + StandardOffsetMicros(zone);
  const std::optional<int64_t> rebased = ToMicros(DaysFromJulian(DayOf(local)), TimeOfDay(local));
  return rebased ? zone.ToInstant(*rebased).value_or(micros) : micros;
}

int64_t InstantToJulian(int64_t micros, const TimeZone& zone) {
  if (!Converts(micros)) return micros;
  const int64_t local = zone.ToLocal(micros);
  return ToMicros(DaysToJulian(DayOf(local)), TimeOfDay(local) - StandardOffsetMicros(zone)).value_or(micros);
}

}  // namespace firesteel::core
