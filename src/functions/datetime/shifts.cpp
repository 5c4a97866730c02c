#include <algorithm>
#include <array>
#include <cmath>

#include "formats/datetime_pattern.h"
#include "functions/call_printers.h"
#include "functions/coercion.h"
#include "functions/datetime/civil_table.h"
#include "functions/datetime/common.h"

// Moving, truncating and measuring dates and timestamps.
namespace firesteel::core {
namespace {

using enum TypeId;

constexpr RowError kUnknownWeekday{{"ILLEGAL_DAY_OF_WEEK", "22009", ErrorKind::kIllegalArgument},
                                   "{1} is not a day of the week. Write it like 'Mo', 'Mon' or 'Monday'."};
constexpr RowError kShiftOverflow{kDatetimeOverflow, "Adding {1} of {0} to {2} goes beyond the range of timestamps."};

/// A number of months or of microseconds.
struct Unit {
  std::string_view name;
  int32_t months = 0;
  int64_t micros = 0;

  bool IsAboveDay() const { return months > 0 || micros > kMicrosPerDay; }
};

constexpr auto kUnits = std::to_array<Unit>({{"year", kMonthsPerYear},
                                             {"quarter", 3},
                                             {"month", 1},
                                             {"week", 0, kDaysPerWeek * kMicrosPerDay},
                                             {"day", 0, kMicrosPerDay},
                                             {"hour", 0, kMicrosPerHour},
                                             {"minute", 0, kMicrosPerMinute},
                                             {"second", 0, kMicrosPerSecond},
                                             {"millisecond", 0, kMicrosPerMilli},
                                             {"microsecond", 0, 1}});

const Unit* FindUnit(std::string_view name) {
  const auto* found = std::ranges::find(kUnits, name, &Unit::name);
  return found == kUnits.end() ? nullptr : found;
}

const Unit* FindTruncationUnit(std::string_view text) {
  const std::string name = AsciiLower(text);
  if (name == "yyyy" || name == "yy") return FindUnit("year");
  if (name == "mon" || name == "mm") return FindUnit("month");
  return FindUnit(name == "dd" ? "day" : name);
}

using LastUnit = LastSeen<const Unit*, FindTruncationUnit>;

int64_t TruncateDate(int32_t days, const Unit& unit, const CivilTable& civil) {
  if (unit.months == 0) return int64_t{days} - Weekday(days);
  const CivilDate date = civil(days);
  if (unit.months == 1) return int64_t{days} - date.day + 1;
  return ToDays({date.year, unit.months == 3 ? date.month - ((date.month - 1) % 3) : 1});
}

ScalarBinding BindTrunc(const BindRequest& request) {
  return RowLogic([units = LastUnit(), civil = CivilTable()](int32_t days,
                                                             std::string_view name) mutable -> std::optional<int32_t> {
           const Unit* unit = units(name);
           if (unit == nullptr || !unit->IsAboveDay()) return std::nullopt;
           return static_cast<int32_t>(TruncateDate(days, *unit, civil));
         })
      .Takes({kDate, kString})
      .Gives(kDate)
      .Bind(request);
}

/// The microseconds since the unit began. Dividing by a constant is many times quicker, so the usual ones are named.
Int128 TimeIntoUnit(int64_t local, const Unit& unit, const CivilTable& civil) {
  if (unit.micros == kMicrosPerDay) return TimeOfDay(local);
  if (unit.micros == kMicrosPerHour) return FloorModulo(local, kMicrosPerHour);
  if (unit.micros == kMicrosPerMinute) return FloorModulo(local, kMicrosPerMinute);
  if (!unit.IsAboveDay()) return FloorModulo(local, unit.micros);
  return local - (Int128{TruncateDate(DayOf(local), unit, civil)} * kMicrosPerDay);
}

RowResult<int64_t> TruncateTimestamp(int64_t instant, const Unit& unit, const TimeZone& zone, const CivilTable& civil) {
  const int32_t offset = zone.OffsetAt(instant);
  const int64_t local = zone.ToLocal(instant);
  const Int128 elapsed = TimeIntoUnit(local, unit, civil);
  if (!FitsInt64(instant - elapsed - kMicrosPerDay)) return Reject(kDatetimeOutOfRange);
  const auto start = static_cast<int64_t>(instant - elapsed);
  if (zone.OffsetAt(start) == offset && zone.OffsetAt(start - kMicrosPerDay) == offset) return start;
  const std::optional<int32_t> preferred = unit.IsAboveDay() ? std::nullopt : std::optional(offset);
  return OrReject(zone.ToInstant(static_cast<int64_t>(local - elapsed), preferred), kDatetimeOutOfRange);
}

const Unit* FindLiteralUnit(const Argument& argument) {
  if (!argument.is_literal || !argument.type.Is(kString)) return nullptr;
  const Value name = argument.constant();
  return name.is_null() ? nullptr : FindTruncationUnit(name.AsString());
}

ScalarBinding BindDateTrunc(const BindRequest& request) {
  RowLogic logic = [zone = SessionTimeZone(request.settings), literal = FindLiteralUnit(request.arguments[0]),
                    units = LastUnit(), civil = CivilTable()](
                       std::string_view name, int64_t instant) mutable -> RowResult<std::optional<int64_t>> {
    const Unit* unit = literal != nullptr ? literal : units(name);
    if (unit == nullptr) return std::nullopt;
    return TruncateTimestamp(instant, *unit, zone, civil);
  };
  return logic.Takes({kString, kTimestamp}).Gives(kTimestamp).Bind(Strictly(request));
}

std::optional<int32_t> FindWeekday(std::string_view text) {
  for (int32_t weekday = 0; weekday < kDaysPerWeek; ++weekday) {
    const std::string_view name = WeekdayName(weekday);
    if (EqualsIgnoreCase(text, text.size() == 2 || text.size() == 3 ? name.substr(0, text.size()) : name))
      return weekday;
  }
  return std::nullopt;
}

RowLogic NextDay() {
  using LastWeekday = LastSeen<std::optional<int32_t>, FindWeekday>;
  return RowLogic([weekdays = LastWeekday()](int32_t days, std::string_view name) mutable -> RowResult<int32_t> {
           const std::optional<int32_t> weekday = weekdays(name);
           if (!weekday) return Reject(kUnknownWeekday);
           return static_cast<int32_t>(days + FloorModulo(*weekday - Weekday(days) - 1, kDaysPerWeek) + 1);
         })
      .Takes({kDate, kString})
      .Gives(kDate)
      .AlwaysNullable();
}

int32_t DaysLeftInMonth(const CivilDate& date) { return DaysInMonth(date.year, date.month) - date.day; }

/// What is left after the whole months counts as a part of 31 days.
RowLogic MonthsBetween(const TimeZone& zone) {
  const auto split = [zone](int64_t instant) {
    const int64_t local = zone.ToLocal(instant);
    const int64_t midnight = zone.ToInstant(ToMicros(DayOf(local)).value_or(local)).value_or(instant);
    return std::pair(ToCivil(DayOf(local)), (instant - midnight) / kMicrosPerSecond);
  };
  return RowLogic([split](int64_t end_instant, int64_t start_instant, bool rounds) -> double {
           const auto [end, end_seconds] = split(end_instant);
           const auto [start, start_seconds] = split(start_instant);
           const int32_t months = MonthsApart(start, end);
           if (end.day == start.day || (DaysLeftInMonth(end) == 0 && DaysLeftInMonth(start) == 0)) return months;
           const int64_t seconds = ((end.day - start.day) * kSecondsPerDay) + end_seconds - start_seconds;
           const double exact = months + (static_cast<double>(seconds) / (31 * kSecondsPerDay));
           return rounds ? std::floor((exact * 1e8) + 0.5) / 1e8 : exact;
         })
      .Takes({kTimestamp, kTimestamp, kBoolean});
}

const Unit& ExpectUnit(const BindRequest& request) {
  const Value value = ExpectConstant(request, 0, kString);
  const std::string name = value.is_null() ? "NULL" : AsciiLower(value.AsString());
  if (const Unit* unit = FindUnit(name == "dayofyear" ? "day" : name)) return *unit;
  Fail(kInvalidDatetimeUnit,
       "{} is not a unit. Use YEAR, QUARTER, MONTH, WEEK, DAY, HOUR, MINUTE, SECOND, MILLISECOND or MICROSECOND.",
       QuoteName(name));
}

ScalarBinding BindTimestampAdd(const BindRequest& request) {
  const Clock clock = ClockFor(request.arguments[2].type, request.settings);
  return RowLogic([unit = ExpectUnit(request), zone = clock.zone](std::string_view /*unit*/, int64_t count,
                                                                  int64_t instant) -> RowResult<int64_t> {
           int32_t months = 0;
           int64_t micros = 0;
           if (__builtin_mul_overflow(count, unit.months, &months) ||
               __builtin_mul_overflow(count, unit.micros, &micros)) {
             return Reject(kShiftOverflow);
           }
           CalendarInterval interval{.months = months, .microseconds = micros};
           if (unit.micros >= kMicrosPerDay) interval = AsCalendarInterval(micros);  // Days move the wall clock.
           return OrReject(AddToTimestamp(instant, interval, zone), kShiftOverflow);
         })
      .Takes({kString, kLong, clock.type})
      .Gives(clock.type)
      .Bind(Strictly(request));
}

/// The whole units from one wall clock to another.
int64_t UnitsBetween(int64_t start, int64_t end, const Unit& unit) {
  if (unit.months == 0) return static_cast<int64_t>((Int128{end} - start) / unit.micros);
  const CivilDate start_date = ToCivil(DayOf(start));
  int32_t end_day = DayOf(end);
  if (end_day > DayOf(start) && TimeOfDay(end) < TimeOfDay(start)) --end_day;
  if (end_day < DayOf(start) && TimeOfDay(end) > TimeOfDay(start)) ++end_day;
  const CivilDate end_date = ToCivil(end_day);
  int32_t months = MonthsApart(start_date, end_date);
  if (months > 0 && end_date.day < start_date.day) --months;
  if (months < 0 && end_date.day > start_date.day) ++months;
  return months / unit.months;
}

ScalarBinding BindTimestampDiff(const BindRequest& request) {
  const Clock clock = ClockFor(kTimestamp, request.settings);
  return RowLogic(
             [unit = ExpectUnit(request), zone = clock.zone](std::string_view /*unit*/, int64_t start, int64_t end) {
               return UnitsBetween(zone.ToLocal(start), zone.ToLocal(end), unit);
             })
      .Takes({kString, clock.type, clock.type})
      .Bind(request);
}

ScalarBinding BindAddMonths(const BindRequest& request) {
  return RowLogic([](int32_t days, int32_t months) {
           return FitOrReject<int32_t>(AddMonths(days, months), kDatetimeOutOfRange);
         })
      .Takes({kDate, kInt})
      .Gives(kDate)
      .Bind(Strictly(request));
}

void Declare(std::vector<Function>& functions) {
  functions.push_back(
      {.names = {"date_add", "dateadd"},
       .summary = "The date a number of days later.",
       .example = "SELECT date_add('2024-02-28', 2)",
       .result = "2024-03-01",
       .min_arguments = 2,
       .print = PrintAs("date_add({*})"),
       .body = ScalarFunction{.bind = [](const BindRequest& request) { return BindAddDays(request, 1); }}});
  functions.push_back(
      {.names = {"date_sub"},
       .summary = "The date a number of days earlier.",
       .example = "SELECT date_sub('2024-03-01', 1)",
       .result = "2024-02-29",
       .min_arguments = 2,
       .body = ScalarFunction{.bind = [](const BindRequest& request) { return BindAddDays(request, -1); }}});
  functions.push_back({.names = {"datediff", "date_diff"},
                       .summary = "The days from the second date to the first.",
                       .example = "SELECT datediff('2024-03-01', '2024-02-01')",
                       .result = "29",
                       .min_arguments = 2,
                       .body = RowFunction(RowLogic([](int32_t end, int32_t start) {
                                             return static_cast<int32_t>(int64_t{end} - start);
                                           }).Takes({kDate, kDate}))});
  functions.push_back({.names = {"add_months"},
                       .summary = "The date a number of months later, or that month's last day if it is shorter.",
                       .example = "SELECT add_months('2024-01-31', 1)",
                       .result = "2024-02-29",
                       .min_arguments = 2,
                       .body = ScalarFunction{.bind = BindAddMonths}});
  functions.push_back(
      {.names = {"months_between"},
       .summary = "The months from the second timestamp to the first, rounded to 8 places unless told not to.",
       .example = "SELECT months_between('2024-03-20', '2024-01-10')",
       .result = "2.32258065",
       .min_arguments = 2,
       .max_arguments = 3,
       .defaults = {"true"},
       .body = ZonedFunction(MonthsBetween)});
  functions.push_back(
      {.names = {"last_day"},
       .summary = "The last day of a date's month.",
       .example = "SELECT last_day('2024-02-10')",
       .result = "2024-02-29",
       .min_arguments = 1,
       .body = RowFunction(
           RowLogic([](int32_t days) { return static_cast<int32_t>(int64_t{days} + DaysLeftInMonth(ToCivil(days))); })
               .Takes({kDate})
               .Gives(kDate))});
  functions.push_back({.names = {"next_day"},
                       .summary = "The first later date that falls on the named day of the week.",
                       .example = "SELECT next_day('2024-02-29', 'Mon')",
                       .result = "2024-03-04",
                       .min_arguments = 2,
                       .body = RowFunction(NextDay())});
  functions.push_back({.names = {"trunc"},
                       .summary = "The first day of a date's year, quarter, month or week. NULL for any other unit.",
                       .example = "SELECT trunc('2024-05-17', 'quarter')",
                       .result = "2024-04-01",
                       .min_arguments = 2,
                       .body = ScalarFunction{.bind = BindTrunc}});
  functions.push_back(
      {.names = {"date_trunc"},
       .summary = "A timestamp cut down to a unit from 'year' to 'microsecond'. NULL for any other unit.",
       .example = "SELECT date_trunc('hour', '2024-05-17 13:45:30')",
       .result = "2024-05-17 13:00:00",
       .min_arguments = 2,
       .body = ScalarFunction{.bind = BindDateTrunc}});
  functions.push_back({.names = {"timestampadd"},
                       .summary = "The timestamp a number of units later.",
                       .example = "SELECT timestampadd(HOUR, 12, TIMESTAMP '2024-02-29 13:00:00')",
                       .result = "2024-03-01 01:00:00",
                       .min_arguments = 3,
                       .body = ScalarFunction{.bind = BindTimestampAdd}});
  functions.push_back({.names = {"timestampdiff"},
                       .summary = "The whole units from the first timestamp to the second.",
                       .example = "SELECT timestampdiff(MONTH, DATE '2024-01-15', DATE '2024-04-14')",
                       .result = "2",
                       .min_arguments = 3,
                       .body = ScalarFunction{.bind = BindTimestampDiff}});
}

const FunctionFamily kShifts{kDatetimeFamily, Declare};

}  // namespace
}  // namespace firesteel::core
