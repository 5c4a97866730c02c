#include "formats/legacy_pattern.h"

#include <algorithm>

#include "base/int128.h"
#include "formats/julian_calendar.h"
#include "formats/text_cursor.h"
#include "formats/zone_names.h"

namespace firesteel::core {
namespace {

using Element = DatetimePattern::Element;
using Slot = std::optional<int32_t>;

constexpr int64_t kLastJulianDay = ToDays({1582, 10, 4});
constexpr int32_t kSunday = 6;

constexpr int32_t DaysSinceSunday(int32_t weekday) { return (weekday + 1) % kDaysPerWeek; }

/// That weekday of the week, counted from 1, that starts with the one holding the day `first`.
int64_t DayInWeek(int64_t first, int32_t week, int32_t weekday) {
  return first - DaysSinceSunday(Weekday(first)) + ((int64_t{week} - 1) * kDaysPerWeek) + DaysSinceSunday(weekday);
}

bool IsNumber(const Element& element) {
  if (element.letter == 'M' || element.letter == 'L') return element.count <= 2;
  return std::string_view("yYdDFwWuHkKhmsS").contains(element.letter);
}

/// Two digits name a year from 80 years ago to 20 years ahead.
int32_t ExpandYear(int32_t two_digits) {
  static const int32_t kFirstYear = ToCivil(DayOf(CurrentMicros())).year - 80;
  return kFirstYear + static_cast<int32_t>(FloorModulo(two_digits - kFirstYear, 100));
}

class LegacyReader {
 public:
  LegacyReader(std::string_view text, bool lenient) : cursor_(text), lenient_(lenient) {}

  bool Read(std::span<const Element> elements) {
    for (size_t index = 0; index < elements.size(); ++index) {
      const Element& element = elements[index];
      if (element.letter == Element::kLiteral) {
        if (!cursor_.rest().starts_with(element.text)) return false;
        cursor_.Skip(element.text.size());
        continue;
      }
      const size_t blanks = cursor_.TakeWhile([](char next) { return next == ' ' || next == '\t'; }).size();
      const bool touches_number = index + 1 < elements.size() && IsNumber(elements[index + 1]);
      if (!(IsNumber(element) ? ReadNumber(element, touches_number, blanks) : ReadName(element))) return false;
    }
    return !elements.empty();
  }

  std::optional<TimestampParts> Finish() const {
    const int64_t hour = hour_.value_or(half_day_hour_.value_or(0) + (int64_t{afternoon_.value_or(0)} * 12));
    const int64_t time =
        (hour * kMicrosPerHour) + (minute_ * kMicrosPerMinute) + (second_ * kMicrosPerSecond) + micros_;
    const int64_t days = Days() + DayOf(time);
    if (days != static_cast<int32_t>(days)) return std::nullopt;
    if (!lenient_ && !(TimeAgrees(hour) && DateAgrees(static_cast<int32_t>(days)))) return std::nullopt;
    return TimestampParts{.days = static_cast<int32_t>(days), .time_of_day = TimeOfDay(time), .zone = zone_};
  }

 private:
  /// The width counts only where another number follows at once, and the blanks before it are part of it.
  bool ReadNumber(const Element& element, bool touches_number, size_t blanks) {
    const size_t size = cursor_.rest().size();
    const auto width = static_cast<size_t>(element.count);
    if (touches_number && (blanks >= width || size < width - blanks)) return false;
    const std::optional<int64_t> value =
        cursor_.TakeNumber(1, touches_number ? std::min<size_t>(width - blanks, 9) : 9);
    if (!value) return false;
    const bool is_short_year =
        (element.letter == 'y' || element.letter == 'Y') && width <= 2 && size - cursor_.rest().size() == 2;
    const auto number = static_cast<int32_t>(*value);
    return Store(element, is_short_year ? ExpandYear(number) : number);
  }

  bool Store(const Element& element, int32_t value) {
    const auto store = [&](auto& slot, int64_t stored, int32_t min, int32_t max) {
      slot = static_cast<int32_t>(stored);
      return lenient_ || (value >= min && value <= max);
    };
    constexpr int32_t kAny = 999'999'999;
    switch (element.letter) {
      case 'y':
        week_year_.reset();
        return store(year_, value, 1, kAny);
      case 'Y':
        return store(week_year_, value, 1, kAny);
      case 'd':
        return store(day_, value, 1, 31);
      case 'D':
        return store(day_of_year_, value, 1, 366);
      case 'F':
        return store(weekday_in_month_, value, 1, 5);
      case 'w':
        return store(week_of_year_, value, 1, 53);
      case 'W':
        return store(week_of_month_, value, 1, 6);
      case 'u':
        return store(weekday_, FloorModulo(value - 1, kDaysPerWeek), 1, kDaysPerWeek);
      case 'H':
        return store(hour_, value, 0, 23);
      case 'k':
        return store(hour_, value == 24 ? 0 : value, 1, 24);
      case 'K':
        return store(half_day_hour_, value, 0, 11);
      case 'h':
        return store(half_day_hour_, value == 12 ? 0 : value, 1, 12);
      case 'm':
        return store(minute_, value, 0, 59);
      case 's':
        return store(second_, value, 0, 59);
      case 'S':
        // The lenient parser counts in units of the pattern's last digit, the other in milliseconds.
        micros_ =
            value * kMicrosPerSecond / static_cast<int64_t>(kPowersOfTen[lenient_ ? std::min(element.count, 9) : 3]);
        return lenient_ || value < 1000;
      default:
        return store(month_, value, 1, kMonthsPerYear);
    }
  }

  bool ReadName(const Element& element) {
    switch (element.letter) {
      case 'G':
        before_christ_ = cursor_.TakeIgnoringCase("BC") || cursor_.TakeIgnoringCase("Before Christ");
        return before_christ_ || cursor_.TakeIgnoringCase("AD") || cursor_.TakeIgnoringCase("Anno Domini");
      case 'a':
        afternoon_ = cursor_.TakeIgnoringCase("PM") ? 1 : 0;
        return afternoon_ == 1 || cursor_.TakeIgnoringCase("AM");
      case 'E':
        return ReadOneOf(weekday_, WeekdayName, 0, kSunday);
      case 'X':
        return cursor_.Take('Z') ? SetOffset(0) : ReadOffset(element.count > 1, element.count == 3);
      case 'z':
      case 'Z':
        return ReadZone();
      default:
        return ReadOneOf(month_, MonthName, 1, kMonthsPerYear);
    }
  }

  bool ReadOneOf(Slot& slot, std::string_view (*name)(int32_t), int32_t first, int32_t last) {
    for (int32_t value = first; value <= last; ++value) {
      slot = value;
      if (cursor_.TakeIgnoringCase(name(value)) || cursor_.TakeIgnoringCase(name(value).substr(0, 3))) return true;
    }
    return false;
  }

  bool AtSign() const { return cursor_.At('+') || cursor_.At('-'); }

  bool ReadZone() {
    if (AtSign()) return ReadOffset(/*has_minutes=*/true, lenient_ && cursor_.rest().substr(0, 4).ends_with(':'));
    if (cursor_.TakeIgnoringCase("GMT")) {
      return AtSign() ? ReadOffset(/*has_minutes=*/true, /*has_colon=*/true, /*min_hour_digits=*/1) : SetOffset(0);
    }
    const std::optional<NamedZone> named = TakeZoneName(cursor_);
    return named && SetOffset(named->offset);
  }

  bool ReadOffset(bool has_minutes, bool has_colon, size_t min_hour_digits = 2) {
    if (!AtSign()) return false;
    const int sign = cursor_.TakeSign();
    const std::optional<int64_t> hours = cursor_.TakeNumber(min_hour_digits, 2);
    if (has_colon && !cursor_.Take(':')) return false;
    const std::optional<int64_t> minutes = has_minutes ? cursor_.TakeNumber(2, 2) : 0;
    if (!hours || *hours > 23 || !minutes || *minutes > 59) return false;
    return SetOffset(static_cast<int32_t>(sign * ((*hours * 60) + *minutes) * 60));
  }

  bool SetOffset(int32_t seconds) {
    zone_ = TimeZone::FixedOffset(seconds);
    return true;
  }

  int32_t Year() const { return before_christ_ ? 1 - year_.value_or(1970) : year_.value_or(1970); }

  /// From the most exact fields that were read.
  int64_t Days() const {
    const int32_t weekday = weekday_.value_or(kSunday);
    if (week_year_) return DayInWeek(ToDays({*week_year_}), week_of_year_.value_or(1), weekday);
    const int64_t new_year = ToDays({Year()});
    const int64_t first = AddMonths(new_year, month_.value_or(1) - 1);
    if (day_ && (month_ || !day_of_year_)) return first + *day_ - 1;
    if (day_of_year_) return new_year + *day_of_year_ - 1;
    if (week_of_year_) return DayInWeek(new_year, *week_of_year_, weekday);
    if (week_of_month_) return DayInWeek(first, *week_of_month_, weekday);
    if (!weekday_ && !weekday_in_month_) return first;
    return first + FloorModulo(weekday - Weekday(first), kDaysPerWeek) +
           ((int64_t{weekday_in_month_.value_or(1)} - 1) * kDaysPerWeek);
  }

  static bool Agrees(const Slot& slot, int64_t value) { return !slot || *slot == value; }
  bool TimeAgrees(int64_t hour) const { return Agrees(afternoon_, hour / 12) && Agrees(half_day_hour_, hour % 12); }

  bool DateAgrees(int32_t days) const {
    if (days > kLastJulianDay && days < kFirstGregorianDay) return false;
    const LegacyWeek week = LegacyWeekOf(days);
    if (!Agrees(weekday_, week.weekday) || !Agrees(week_of_year_, week.of_year)) return false;
    if (week_year_) return true;  // It overrides the month and the day.
    const CivilDate date = ToCivil(days);
    return (!year_ || date.year == Year()) && Agrees(month_, date.month) && Agrees(day_, date.day) &&
           Agrees(day_of_year_, DayOfYear(days)) && Agrees(week_of_month_, week.of_month) &&
           Agrees(weekday_in_month_, ((date.day - 1) / kDaysPerWeek) + 1);
  }

  TextCursor cursor_;
  bool lenient_;
  bool before_christ_ = false;
  Slot year_;
  Slot week_year_;
  Slot month_;
  Slot day_;
  Slot day_of_year_;
  Slot week_of_year_;
  Slot week_of_month_;
  Slot weekday_in_month_;
  Slot weekday_;
  Slot afternoon_;
  Slot hour_;
  Slot half_day_hour_;
  int32_t minute_ = 0;
  int32_t second_ = 0;
  int64_t micros_ = 0;
  std::optional<TimeZone> zone_;
};

}  // namespace

LegacyWeek LegacyWeekOf(int32_t days) {
  const CivilDate date = ToCivil(days);
  const int32_t weekday = Weekday(DaysToJulian(days));
  const int32_t days_to_saturday = kDaysPerWeek - 1 - DaysSinceSunday(weekday);
  const int64_t saturday = int64_t{days} + days_to_saturday;
  return {.weekday = weekday,
          .year = ToCivil(saturday).year,
          .of_year = (DayOfYear(saturday) + 6) / kDaysPerWeek,
          .of_month = (date.day + days_to_saturday + 6) / kDaysPerWeek};
}

std::optional<TimestampParts> ParseLegacyParts(std::span<const Element> elements, std::string_view text, bool lenient) {
  LegacyReader reader(text, lenient);
  return reader.Read(elements) ? reader.Finish() : std::nullopt;
}

}  // namespace firesteel::core
