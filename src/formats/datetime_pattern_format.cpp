#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/int128.h"
#include "formats/datetime_pattern.h"
#include "formats/legacy_pattern.h"

namespace firesteel::core {
namespace {

using Element = DatetimePattern::Element;

/// Prints the fields of one instant.
class FieldPrinter {
 public:
  FieldPrinter(int64_t instant, const TimeZone& zone, std::string& out)
      : instant_(instant),
        zone_(zone),
        local_(zone.ToLocal(instant)),
        date_(ToCivil(DayOf(local_))),
        time_(TimeOfDay(local_)),
        out_(out) {}

  void Print(const Element& element) {
    const int count = element.count;
    const int64_t hour = time_ / kMicrosPerHour;
    switch (element.letter) {
      case Element::kLiteral:
        return Text(element.text);
      case 'G':
        return Era(count);
      case 'u':
        return Year(date_.year, count);
      case 'y':
        return Year(date_.year > 0 ? date_.year : 1 - date_.year, count);
      case 'Q':
      case 'q':
        return Quarter(count);
      case 'M':
      case 'L':
        return count <= 2 ? Number(date_.month, count) : Name(MonthName(date_.month), count);
      case 'd':
        return Number(date_.day, count);
      case 'D':
        return Number(DayOfYear(DayOf(local_)), count);
      case 'g':
        return Signed(DayOf(local_) - ToDays({1858, 11, 17}), count);
      case 'E':
        return Name(WeekdayName(Weekday(DayOf(local_))), count);
      case 'F':
        return Number(((date_.day - 1) % kDaysPerWeek) + 1, count);
      case 'a':
        return Text(hour < 12 ? "AM" : "PM");
      case 'H':
        return Number(hour, count);
      case 'k':
        return Number(hour == 0 ? 24 : hour, count);
      case 'K':
        return Number(hour % 12, count);
      case 'h':
        return Number(((hour + 11) % 12) + 1, count);
      case 'm':
        return Number(time_ / kMicrosPerMinute % 60, count);
      case 's':
        return Number(time_ / kMicrosPerSecond % 60, count);
      case 'S':
        return Number(time_ % kMicrosPerSecond * 1000 / static_cast<int64_t>(kPowersOfTen[9 - count]), count);
      case 'V':
        return Text(zone_.id());
      case 'z':
        return Text(zone_.DisplayName(instant_, count >= 4));
      case 'O':
        return GmtOffset(count == 4);
      case 'X':
      case 'x':
        return Offset(zone_.OffsetAt(instant_), count, element.letter == 'X');
      case 'Z':
        return count == 4 ? GmtOffset(true) : Offset(zone_.OffsetAt(instant_), count == 5 ? 5 : 2, count == 5);
      default:
        return;  // Every field is known, so optional sections always print.
    }
  }

  /// Where SimpleDateFormat differs.
  void PrintLegacy(const Element& element, bool counts_millis) {
    const int count = element.count;
    switch (element.letter) {
      case 'G':
        return Era(1);
      case 'y':
        return LegacyYear(date_.year, count);
      case 'Y':
        return LegacyYear(Week().year, count);
      case 'w':
        return Number(Week().of_year, count);
      case 'W':
        return Number(Week().of_month, count);
      case 'F':
        return Number(((date_.day - 1) / kDaysPerWeek) + 1, count);
      case 'u':
        return Number(Week().weekday + 1, count);
      case 'E':
        return Name(WeekdayName(Week().weekday), count);
      case 'S':
        return counts_millis || count > 9 ? Number(time_ / kMicrosPerMilli % 1000, count) : Print(element);
      case 'Z':
        return Offset(LegacyOffset(), 2, /*zero_is_z=*/false);
      case 'X':
        return Offset(count == 1 ? LegacyOffset() / 3600 * 3600 : LegacyOffset(), count, /*zero_is_z=*/true);
      default:
        return Print(element);
    }
  }

 private:
  LegacyWeek Week() const { return LegacyWeekOf(DayOf(local_)); }
  /// The pieces are a few bytes each, for which this is quicker than a call to append.
  void Text(std::string_view text) {
    for (const char character : text) out_.push_back(character);
  }

  void Name(std::string_view name, int count) { Text(count >= 4 ? name : name.substr(0, 3)); }

  void Number(int64_t value, int width) {
    if (value < 100 && width <= 2) {
      if (value >= 10 || width == 2) out_.push_back(static_cast<char>('0' + (value / 10)));
      return out_.push_back(static_cast<char>('0' + (value % 10)));
    }
    std::array<char, kMaxWrittenSize> digits;  // NOLINT(*-member-init): written before it is read.
    out_.append(digits.data(), WritePadded(static_cast<uint64_t>(value), width, digits.data()));
  }

  /// Java's older zones know no history before 1900, and give that time today's standard offset.
  int32_t LegacyOffset() const {
    if (date_.year >= 1900) return zone_.OffsetAt(instant_);
    return std::min(zone_.OffsetAt(ToDays({2037, 1}) * kMicrosPerDay),
                    zone_.OffsetAt(ToDays({2037, 7}) * kMicrosPerDay));
  }

  void Signed(int64_t value, int width) {
    if (value < 0) Text("-");
    Number(std::abs(value), width);
  }

  void LegacyYear(int32_t year, int count) {
    const int32_t of_era = year > 0 ? year : 1 - year;
    Number(count == 2 ? of_era % 100 : of_era, count);
  }

  void Era(int count) {
    if (date_.year > 0) return Text(count == 4 ? "Anno Domini" : "AD");
    Text(count == 4 ? "Before Christ" : "BC");
  }

  void Year(int32_t year, int count) {
    if (count == 2) return Number(std::abs(year) % 100, 2);
    if (count >= 4 && year >= kPowersOfTen[count]) Text("+");
    Signed(year, count);
  }

  void Quarter(int count) {
    constexpr std::array<std::string_view, 4> kNames{"1st quarter", "2nd quarter", "3rd quarter", "4th quarter"};
    const int32_t index = (date_.month - 1) / 3;
    if (count == 4) return Text(kNames[index]);
    if (count == 3) Text("Q");
    Number(index + 1, count == 2 ? 2 : 1);
  }

  /// From one letter to five: +01[30], +0130, +01:30, +0130[15] and +01:30[:15].
  void Offset(int32_t offset, int count, bool zero_is_z) {
    if (offset == 0 && zero_is_z) return Text("Z");
    std::string text = Written(WriteZoneOffset, offset);
    if (count <= 3) text.resize(count == 1 && offset / 60 % 60 == 0 ? 3 : 6);
    if (count != 3 && count != 5) std::erase(text, ':');
    Text(text);
  }

  /// "GMT+1" or, in full, "GMT+01:00".
  void GmtOffset(bool full) {
    Text("GMT");
    const int32_t offset = zone_.OffsetAt(instant_);
    if (offset == 0) return;
    std::string text = Written(WriteZoneOffset, offset);
    if (!full && text.ends_with(":00")) text.resize(3);
    if (!full && text[1] == '0') text.erase(1, 1);
    Text(text);
  }

  int64_t instant_;
  const TimeZone& zone_;
  int64_t local_;
  CivilDate date_;
  int64_t time_;
  std::string& out_;
};

}  // namespace

void DatetimePattern::Format(int64_t instant, const TimeZone& zone, std::string& out) const {
  if (layout_ && layout_->Append(zone.ToLocal(instant), out)) return;
  FieldPrinter printer(instant, zone, out);
  for (const Element& element : elements_) {
    if (is_legacy()) {
      printer.PrintLegacy(element, rules_ == Rules::kLegacy);
    } else {
      printer.Print(element);
    }
  }
}

}  // namespace firesteel::core
