#include <algorithm>
#include <span>
#include <utility>

#include "formats/datetime_pattern.h"
#include "formats/legacy_pattern.h"
#include "formats/text_cursor.h"
#include "formats/zone_names.h"

namespace firesteel::core {
namespace {

using Element = DatetimePattern::Element;

constexpr size_t kMaxNumberDigits = 9;

constexpr ErrorClass kOnlyLegacyText{"INCONSISTENT_BEHAVIOR_CROSS_VERSION.PARSE_DATETIME_BY_NEW_PARSER", "42K0B"};

/// Reads fields as Java's strict resolver does. It is copied to go back when an optional section does not match.
class FieldReader {
 public:
  explicit FieldReader(std::string_view text) : cursor_(text) {}

  bool Read(std::span<const Element> elements) {
    for (size_t index = 0; index < elements.size(); ++index) {
      if (elements[index].letter != '[') {
        if (!ReadElement(elements[index])) return false;
        continue;
      }
      const std::span<const Element> section = OptionalSection(elements.subspan(index + 1));
      FieldReader attempt = *this;
      if (attempt.Read(section)) *this = attempt;
      index += section.size() + 1;
    }
    return true;
  }

  std::optional<TimestampParts> Finish() const {
    const std::optional<int32_t> days = Days();
    const std::optional<int64_t> time = Time();
    if (!cursor_.AtEnd() || !days || !time) return std::nullopt;
    return TimestampParts{.days = days, .time_of_day = *time, .zone = zone_};
  }

 private:
  using Slot = std::optional<int32_t>;

  /// The elements up to the bracket that closes the section.
  static std::span<const Element> OptionalSection(std::span<const Element> elements) {
    size_t size = 0;
    for (int depth = 0; elements[size].letter != ']' || depth-- > 0; ++size) {
      if (elements[size].letter == '[') ++depth;
    }
    return elements.first(size);
  }

  /// A field that occurs twice must agree with itself.
  static bool Set(Slot& slot, int64_t value) {
    if (slot && *slot != value) return false;
    slot = static_cast<int32_t>(value);
    return true;
  }

  bool ReadElement(const Element& element) {
    switch (element.letter) {
      case Element::kLiteral:
        return cursor_.TakeIgnoringCase(element.text);
      case 'G':
        return element.count == 4 ? ReadEither(before_christ_, "Anno Domini", "Before Christ")
                                  : ReadEither(before_christ_, "AD", "BC");
      case 'u':
      case 'y':
        return ReadYear(element);
      case 'M':
      case 'L':
        return element.count <= 2 ? ReadNumber(month_, element, 1, kMonthsPerYear) : ReadMonthName(element.count == 4);
      case 'd':
        return ReadNumber(day_, element, 1, 31);
      case 'D':
        return ReadNumber(day_of_year_, element, 1, 366);
      case 'a':
        return ReadEither(afternoon_, "AM", "PM");
      case 'H':
        return ReadNumber(hour_, element, 0, 23);
      case 'k':
        return ReadNumber(hour_, element, 1, 24);
      case 'K':
        return ReadNumber(half_day_hour_, element, 0, 11);
      case 'h':
        return ReadNumber(half_day_hour_, element, 1, 12);
      case 'm':
        return ReadNumber(minute_, element, 0, 59);
      case 's':
        return ReadNumber(second_, element, 0, 59);
      case 'S': {
        const std::string_view digits = cursor_.TakeDigits(static_cast<size_t>(element.count));
        return !digits.empty() && Set(micros_, FractionToMicros(digits));
      }
      default:
        return ReadZone(element);
    }
  }

  /// Leaves the digits that the numbers right after it need.
  std::optional<int64_t> TakeNumber(const Element& element, size_t max_digits) {
    const auto min_digits = static_cast<size_t>(element.count);
    const auto reserved = static_cast<size_t>(element.reserved_digits);
    if (reserved > 0 && max_digits > min_digits) {
      const size_t available = TextCursor(cursor_).TakeDigits(max_digits + reserved).size();
      max_digits = std::max(available, min_digits + reserved) - reserved;
    }
    return cursor_.TakeNumber(min_digits, max_digits);
  }

  bool ReadNumber(Slot& slot, const Element& element, int64_t min, int64_t max) {
    const size_t widest = element.letter == 'D' ? 3 : 2;
    const std::optional<int64_t> value = TakeNumber(element, element.count == 1 ? kMaxNumberDigits : widest);
    return value && *value >= min && *value <= max && Set(slot, *value);
  }

  bool ReadYear(const Element& element) {
    if (element.count == 2) {
      const std::optional<int64_t> year = cursor_.TakeNumber(2, 2);
      return year && Set(year_, 2000 + *year);
    }
    const bool plus = cursor_.At('+');
    const int sign = cursor_.TakeSign();
    const size_t before = cursor_.rest().size();
    const std::optional<int64_t> year = TakeNumber(element, kMaxNumberDigits);
    // A year that outgrows a field of four or more letters has a plus sign, and no other year has.
    const bool outgrown = element.count >= 4 && std::cmp_greater(before - cursor_.rest().size(), element.count);
    if (!year || (sign > 0 && plus != outgrown)) return false;
    return (element.letter == 'u' || sign * *year > 0) && Set(year_, sign * *year);
  }

  bool ReadEither(Slot& slot, std::string_view no, std::string_view yes) {
    if (cursor_.TakeIgnoringCase(no)) return Set(slot, 0);
    return cursor_.TakeIgnoringCase(yes) && Set(slot, 1);
  }

  bool ReadMonthName(bool full) {
    for (int32_t month = 1; month <= kMonthsPerYear; ++month) {
      if (cursor_.TakeIgnoringCase(full ? MonthName(month) : MonthName(month).substr(0, 3))) return Set(month_, month);
    }
    return false;
  }

  bool ReadZone(const Element& element) {
    const char letter = element.letter;
    if (letter == 'V' || letter == 'z') {
      return cursor_.At('+') || cursor_.At('-') ? ReadOffset(5) : ReadZoneId(letter == 'z');
    }
    if (letter == 'O' || (letter == 'Z' && element.count == 4)) {
      if (!cursor_.TakeIgnoringCase("GMT")) return false;
      const bool has_offset = cursor_.At('+') || cursor_.At('-');
      return has_offset ? ReadZoneId(false) : SetZone(TimeZone());
    }
    const int form = letter == 'Z' && element.count < 4 ? 2 : element.count;
    const bool zero_is_z = letter == 'X' || (letter == 'Z' && element.count == 5);
    return zero_is_z && cursor_.TakeIgnoringCase("Z") ? SetZone(TimeZone()) : ReadOffset(form);
  }

  /// From one letter to five: +01[30], +0130, +01:30, +0130[15] and +01:30[:15].
  bool ReadOffset(int form) {
    const std::string_view start = cursor_.rest();
    if (!(cursor_.Take('+') || cursor_.Take('-')) || !cursor_.TakeNumber(2, 2)) return false;
    const auto take_part = [&] {
      TextCursor ahead = cursor_;
      if (((form == 3 || form == 5) && !ahead.Take(':')) || !ahead.TakeNumber(2, 2)) return false;
      cursor_ = ahead;
      return true;
    };
    if (!take_part() && form > 1) return false;
    if (form >= 4) take_part();
    return SetZone(TimeZone::Find(start.substr(0, start.size() - cursor_.rest().size())));
  }

  std::string_view TakeZoneId() {
    return cursor_.TakeWhile([](char next) {
      return (next >= 'a' && next <= 'z') || (next >= 'A' && next <= 'Z') || IsDigit(next) ||
             std::string_view("/_+-:").contains(next);
    });
  }

  bool ReadZoneId(bool accepts_names) {
    TextCursor after_name = cursor_;
    const std::optional<NamedZone> named = accepts_names ? TakeZoneName(after_name) : std::nullopt;
    const std::string_view id = TakeZoneId();
    if (const auto region = accepts_names ? RegionOfSharedName(id) : std::nullopt)
      return SetZone(TimeZone::Find(*region));
    // An id such as "GMT+1" or "EST5EDT" may start with a name.
    const bool id_is_longer = cursor_.rest().size() < after_name.rest().size();
    if ((!named || id_is_longer) && SetZone(TimeZone::Find(id))) return true;
    cursor_ = after_name;
    return named && SetZone(TimeZone::Find(named->region));
  }

  bool SetZone(const std::optional<TimeZone>& zone) {
    zone_ = zone;
    return zone.has_value();
  }

  std::optional<int32_t> Days() const {
    const int32_t year = before_christ_ == 1 ? 1 - year_.value_or(1970) : year_.value_or(1970);
    if (!day_of_year_) return ToCheckedDays({year, month_.value_or(1), day_.value_or(1)});
    const CivilDate date = ToCivil(ToDays({year}) + *day_of_year_ - 1);
    if (date != CivilDate{year, month_.value_or(date.month), day_.value_or(date.day)}) return std::nullopt;
    return ToCheckedDays(date);
  }

  std::optional<int64_t> Time() const {
    const int32_t hour = hour_ ? *hour_ % 24 : (half_day_hour_.value_or(0) % 12) + (afternoon_.value_or(0) * 12);
    if (afternoon_.value_or(hour / 12) != hour / 12 || half_day_hour_.value_or(hour) % 12 != hour % 12) {
      return std::nullopt;
    }
    return (hour * kMicrosPerHour) + (minute_.value_or(0) * kMicrosPerMinute) +
           (second_.value_or(0) * kMicrosPerSecond) + micros_.value_or(0);
  }

  TextCursor cursor_;
  Slot before_christ_;
  Slot year_;
  Slot month_;
  Slot day_;
  Slot day_of_year_;
  Slot afternoon_;
  Slot hour_;
  Slot half_day_hour_;
  Slot minute_;
  Slot second_;
  Slot micros_;
  std::optional<TimeZone> zone_;
};

}  // namespace

std::optional<TimestampParts> DatetimePattern::ReadElements(std::string_view text) const {
  if (is_legacy()) return ParseLegacyParts(elements_, text, rules_ == Rules::kLenient);
  FieldReader reader(text);
  std::optional<TimestampParts> parts = reader.Read(elements_) ? reader.Finish() : std::nullopt;
  if (!parts && !legacy_elements_.empty() && ParseLegacyParts(legacy_elements_, text, /*lenient=*/false)) {
    Fail(kOnlyLegacyText,
         "'{}' matches its pattern only by the rules of Spark 2. Set spark.sql.legacy.timeParserPolicy to LEGACY to "
         "read it, or to CORRECTED to treat it as invalid.",
         text);
  }
  return parts;
}

std::optional<int64_t> DatetimePattern::ToInstant(int64_t local, const TimeZone& zone) const {
  const std::optional<int64_t> instant = zone.ToInstant(local);
  if (!is_legacy() || !instant) return instant;
  // Java's older calendar refuses a time in a gap, and takes the second of a time that occurs twice.
  if (rules_ == Rules::kLegacy && zone.ToLocal(*instant) != local) return std::nullopt;
  return zone.ToInstant(local, zone.OffsetAt(ToMicros(1, *instant).value_or(*instant)));
}

std::optional<TimestampParts> DatetimePattern::ParseParts(std::string_view text) const {
  const std::optional<int64_t> local = layout_ ? layout_->Read(text) : std::nullopt;
  return local ? TimestampParts{.days = DayOf(*local), .time_of_day = TimeOfDay(*local)} : ReadElements(text);
}

std::optional<int32_t> DatetimePattern::ParseDate(std::string_view text) const {
  const std::optional<TimestampParts> parts = ParseParts(text);
  return parts ? parts->days : std::nullopt;
}

std::optional<int64_t> DatetimePattern::ParseTimestamp(std::string_view text, const TimeZone& zone) const {
  if (const std::optional<int64_t> local = layout_ ? layout_->Read(text) : std::nullopt) return ToInstant(*local, zone);
  const std::optional<TimestampParts> parts = ReadElements(text);
  if (!parts) return std::nullopt;
  const std::optional<int64_t> local = ToMicros(parts->days.value_or(0), parts->time_of_day);
  return local ? ToInstant(*local, parts->zone.value_or(zone)) : std::nullopt;
}

std::optional<int64_t> DatetimePattern::ParseTimestampNtz(std::string_view text) const {
  const std::optional<TimestampParts> parts = ParseParts(text);
  return parts ? ToMicros(parts->days.value_or(0), parts->time_of_day) : std::nullopt;
}

}  // namespace firesteel::core
