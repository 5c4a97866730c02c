#include "formats/datetimes.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>

#include "base/time_units.h"
#include "formats/digit_pairs.h"
#include "formats/text_cursor.h"

namespace firesteel::core {
namespace {

/// Stops after the day, or at the end of the text if that comes after the year or the month.
std::optional<int32_t> TakeDate(TextCursor& cursor, size_t max_year_digits) {
  const int sign = cursor.TakeSign();
  const std::optional<int64_t> year = cursor.TakeNumber(4, max_year_digits);
  if (!year) return std::nullopt;
  CivilDate date{.year = static_cast<int32_t>(sign * *year)};
  for (int32_t* const field : {&date.month, &date.day}) {
    if (cursor.AtEnd()) break;
    if (!cursor.Take('-')) return std::nullopt;
    *field = static_cast<int32_t>(cursor.TakeNumber(1, 2).value_or(0));
  }
  return ToCheckedDays(date);
}

bool TakeTimeSeparator(TextCursor& cursor) { return cursor.Take(' ') || cursor.Take('T'); }

/// Reads all of `cursor` as a time and, after the seconds, a zone.
bool ReadTime(TextCursor cursor, TimestampParts& parts) {
  for (const int64_t unit : {kMicrosPerHour, kMicrosPerMinute, kMicrosPerSecond}) {
    if (unit != kMicrosPerHour && !cursor.Take(':')) return false;
    const std::optional<int64_t> count = cursor.TakeNumber(1, 2);
    if (!count || *count >= (unit == kMicrosPerHour ? 24 : 60)) return false;
    parts.time_of_day += *count * unit;
    if (cursor.AtEnd()) return true;
  }
  if (cursor.Take('.')) parts.time_of_day += FractionToMicros(cursor.TakeDigits());
  if (cursor.AtEnd()) return true;
  parts.zone = TimeZone::Find(Trim(cursor.rest()));
  return parts.zone.has_value();
}

char* WriteField(char before, uint32_t value, char* out) {
  *out = before;
  return WriteTwoDigits(value, out + 1);
}

}  // namespace

std::optional<int32_t> ParseDate(std::string_view text) {
  TextCursor cursor(Trim(text));
  const std::optional<int32_t> days = TakeDate(cursor, 7);
  return cursor.AtEnd() || TakeTimeSeparator(cursor) ? days : std::nullopt;
}

std::optional<TimestampParts> ParseTimestampParts(std::string_view text) {
  TextCursor cursor(Trim(text));
  TimestampParts parts;
  const bool bare_time = cursor.Take('T') || cursor.rest().substr(0, 3).contains(':');
  if (!bare_time) {
    parts.days = TakeDate(cursor, 6);
    if (!parts.days) return std::nullopt;
    if (cursor.AtEnd()) return parts;
    if (!TakeTimeSeparator(cursor)) return std::nullopt;
  }
  if (!ReadTime(cursor, parts)) return std::nullopt;
  return parts;
}

std::optional<int64_t> ParseTimestamp(std::string_view text, const TimeZone& zone) {
  const std::optional<TimestampParts> parts = ParseTimestampParts(text);
  if (!parts) return std::nullopt;
  const TimeZone& actual = parts->zone ? *parts->zone : zone;
  const int32_t days = parts->days ? *parts->days : DayOf(actual.ToLocal(CurrentMicros()));
  const std::optional<int64_t> local = ToMicros(days, parts->time_of_day);
  return local ? actual.ToInstant(*local) : std::nullopt;
}

std::optional<int64_t> ParseTimestampNtz(std::string_view text) {
  const std::optional<TimestampParts> parts = ParseTimestampParts(text);
  if (!parts || !parts->days) return std::nullopt;
  return ToMicros(*parts->days, parts->time_of_day);
}

std::optional<Value> ParseSpecialDatetime(std::string_view text, TypeId type, const Settings& settings) {
  constexpr auto kDays = std::to_array<std::string_view>({"yesterday", "today", "tomorrow"});
  const std::string word = AsciiLower(Trim(text));
  if (word == "epoch") return Value::FromInteger(type, 0);
  const auto* day = std::ranges::find(kDays, word);
  if (day == kDays.end() && word != "now") return std::nullopt;

  const TimeZone zone = SessionTimeZone(settings);
  const int64_t now = CurrentMicros();
  int64_t local = zone.ToLocal(now);
  if (day != kDays.end()) local = (DayOf(local) + (day - kDays.begin()) - 1) * kMicrosPerDay;
  if (type == TypeId::kTimestamp)
    return Value::FromInteger(type, zone.ToInstant(local, zone.OffsetAt(now)).value_or(now));
  return Value::FromInteger(type, type == TypeId::kDate ? DayOf(local) : local);
}

int64_t CurrentMicros() {
  std::timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  return (now.tv_sec * kMicrosPerSecond) + (now.tv_nsec / kNanosPerMicro);
}

char* WriteDate(int32_t days, char* out) {
  const CivilDate date = ToCivil(days);
  const auto year = static_cast<uint32_t>(std::abs(date.year));
  if (date.year < 0) *out++ = '-';
  if (date.year > 9999) *out++ = '+';
  out = year > 9999 ? WritePadded(year, 4, out) : WriteTwoDigits(year % 100, WriteTwoDigits(year / 100, out));
  out = WriteField('-', static_cast<uint32_t>(date.month), out);
  return WriteField('-', static_cast<uint32_t>(date.day), out);
}

char* WriteTimeOfDay(int64_t micros, char* out) {
  const auto seconds = static_cast<uint32_t>(micros / kMicrosPerSecond);
  out = WriteTwoDigits(seconds / 3600, out);
  out = WriteField(':', seconds / 60 % 60, out);
  out = WriteField(':', seconds % 60, out);
  return WriteSecondFraction(micros % kMicrosPerSecond, out);
}

char* WriteTimestamp(int64_t local, char* out) {
  out = WriteDate(DayOf(local), out);
  *out++ = ' ';
  return WriteTimeOfDay(TimeOfDay(local), out);
}

char* WriteSecondFraction(int64_t micros, char* out) {
  if (micros == 0) return out;
  out = WritePadded(static_cast<uint64_t>(micros), 6, WriteText(".", out));
  while (out[-1] == '0') --out;
  return out;
}

}  // namespace firesteel::core
