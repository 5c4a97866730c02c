#include <algorithm>
#include <array>
#include <type_traits>

#include "formats/datetime_pattern.h"
#include "formats/datetime_settings.h"
#include "formats/times.h"
#include "functions/coercion.h"
#include "functions/datetime/civil_table.h"
#include "functions/datetime/common.h"
#include "functions/value_errors.h"

// The parts of dates, timestamps and intervals.
namespace firesteel::core {
namespace {

using enum TypeId;
using Binder = ScalarBinding (*)(const BindRequest&);

constexpr ErrorClass kInvalidField{"INVALID_EXTRACT_FIELD", "42601", ErrorKind::kAnalysis};

int32_t Year(const CivilDate& date) { return date.year; }
int32_t Quarter(const CivilDate& date) { return (date.month + 2) / 3; }
int32_t Month(const CivilDate& date) { return date.month; }
int32_t DayOfMonth(const CivilDate& date) { return date.day; }
int32_t DayFromSunday(int32_t days) { return Weekday(int64_t{days} + 1) + 1; }
int32_t DayFromMonday(int32_t days) { return Weekday(days) + 1; }

/// An ISO week belongs to the year of its Thursday.
int64_t ThursdayOfWeek(int32_t days) { return int64_t{days} - Weekday(days) + 3; }
int32_t WeekOfYear(int32_t days) { return (DayOfYear(ThursdayOfWeek(days)) + 6) / kDaysPerWeek; }
int32_t YearOfWeek(int32_t days) { return ToCivil(ThursdayOfWeek(days)).year; }

/// `kField` takes the days, or their CivilDate.
template <auto kField>
ScalarBinding BindDateField(const BindRequest& request) {
  if constexpr (std::is_invocable_v<decltype(kField), CivilDate>) {
    return RowLogic([civil = CivilTable()](int32_t days) { return kField(civil(days)); }).Takes({kDate}).Bind(request);
  } else {
    return RowLogic([](int32_t days) { return kField(days); }).Takes({kDate}).Bind(request);
  }
}

/// `field` takes the microseconds of a wall clock.
template <typename Field>
RowLogic ClockField(const BindRequest& request, Field field) {
  const DataType& type = request.arguments[0].type;
  if (type.Is(kTime)) {
    ExpectTimeTypeEnabled(request.settings);
    return RowLogic([field, precision = type.precision()](int64_t time) {
             return field(MicrosOfTime(TruncateTime(time, precision)));
           })
        .Takes({type})
        .AlwaysNullable();
  }
  const Clock clock = ClockFor(type, request.settings);
  return RowLogic([field, zone = clock.zone](int64_t instant) { return field(zone.ToLocal(instant)); })
      .Takes({clock.type});
}

/// The whole units within the next larger one.
template <int64_t kUnit, int64_t kLargerUnit>
ScalarBinding BindTimeField(const BindRequest& request) {
  const auto field = [](int64_t local) { return static_cast<int32_t>(FloorModulo(local, kLargerUnit) / kUnit); };
  return ClockField(request, field).Bind(request);
}

constexpr Binder kBindHour = BindTimeField<kMicrosPerHour, kMicrosPerDay>;
constexpr Binder kBindMinute = BindTimeField<kMicrosPerMinute, kMicrosPerHour>;

DataType ExactSecondsType() { return DataType::Decimal(8, 6); }

ScalarBinding BindExactSecond(const BindRequest& request) {
  const auto field = [](int64_t local) { return FloorModulo(local, kMicrosPerMinute); };
  return ClockField(request, field).Gives(ExactSecondsType()).Bind(request);
}

struct NamedField {
  std::array<std::string_view, 5> names;
  Binder bind;
  std::optional<IntervalField> interval_field;
};

constexpr auto kNamedFields = std::to_array<NamedField>({
    {{"year", "y", "years", "yr", "yrs"}, BindDateField<Year>, IntervalField::kYear},
    {{"yearofweek"}, BindDateField<YearOfWeek>},
    {{"quarter", "qtr"}, BindDateField<Quarter>},
    {{"month", "mon", "mons", "months"}, BindDateField<Month>, IntervalField::kMonth},
    {{"week", "w", "weeks"}, BindDateField<WeekOfYear>},
    {{"day", "d", "days"}, BindDateField<DayOfMonth>, IntervalField::kDay},
    {{"dayofweek", "dow"}, BindDateField<DayFromSunday>},
    {{"dayofweek_iso", "dow_iso"}, BindDateField<DayFromMonday>},
    {{"doy"}, BindDateField<DayOfYear>},
    {{"hour", "h", "hours", "hr", "hrs"}, kBindHour, IntervalField::kHour},
    {{"minute", "m", "min", "mins", "minutes"}, kBindMinute, IntervalField::kMinute},
    {{"second", "s", "sec", "seconds", "secs"}, BindExactSecond, IntervalField::kSecond},
});

const NamedField* FindField(std::string_view name) {
  const auto* found = std::ranges::find_if(
      kNamedFields, [&](const NamedField& field) { return !name.empty() && std::ranges::contains(field.names, name); });
  return found == kNamedFields.end() ? nullptr : found;
}

/// Seconds come as microseconds.
int64_t FieldOf(const CalendarInterval& interval, IntervalField field) {
  switch (field) {
    case IntervalField::kYear:
      return interval.months / kMonthsPerYear;
    case IntervalField::kMonth:
      return interval.months % kMonthsPerYear;
    case IntervalField::kDay:
      return interval.days + (interval.microseconds / kMicrosPerDay);
    case IntervalField::kHour:
      return interval.microseconds % kMicrosPerDay / kMicrosPerHour;
    case IntervalField::kMinute:
      return interval.microseconds % kMicrosPerHour / kMicrosPerMinute;
    default:
      return interval.microseconds % kMicrosPerMinute;
  }
}

template <typename Interval>
RowLogic IntervalFieldLogic(IntervalField field) {
  const auto read = [field](Interval interval) { return FieldOf(AsCalendarInterval(interval), field); };
  if (field == IntervalField::kSecond) return RowLogic(read).Gives(ExactSecondsType());
  if (field == IntervalField::kYear || field == IntervalField::kDay) {
    return [read](Interval interval) { return static_cast<int32_t>(read(interval)); };
  }
  return [read](Interval interval) { return static_cast<int8_t>(read(interval)); };
}

std::optional<ScalarBinding> BindField(const BindRequest& request, const NamedField* named) {
  const DataType& type = request.arguments[0].type;
  if (named == nullptr) return std::nullopt;
  if (type.Is(kTime) && named->interval_field < IntervalField::kHour) return std::nullopt;
  if (!type.IsAnsiInterval() && !type.Is(kCalendarInterval)) return named->bind(request);
  if (!named->interval_field) return std::nullopt;
  const IntervalField field = *named->interval_field;
  if (type.Is(kCalendarInterval)) return IntervalFieldLogic<Int128>(field).Bind(request);
  if (field < type.start_field() || field > type.end_field()) return std::nullopt;
  RowLogic logic =
      type.Is(kYearMonthInterval) ? IntervalFieldLogic<int32_t>(field) : IntervalFieldLogic<int64_t>(field);
  return logic.Takes({type}).Bind(request);
}

ScalarBinding BindExtract(const BindRequest& request) {
  const Argument& field = request.arguments[0];
  if (!field.constant || !(field.type.Is(kString) || field.type.Is(kNull))) {
    Fail(kArgumentNotConstant, "The field of {} must be a constant string, such as 'YEAR'.", QuoteName(request.name));
  }
  const Value name = ExpectConstant(request, 0, kString);
  if (name.is_null()) {
    return {.signature = {.result_type = kDouble},
            .kernel = [](const KernelInput& input) { return Vector::Null(kDouble, input.rows); }};
  }
  const BindRequest source{request.name, request.arguments.subspan(1), request.mode, request.settings};
  std::optional<ScalarBinding> binding = BindField(source, FindField(AsciiLower(name.AsString())));
  if (!binding) {
    Fail(kInvalidField, "A value of type {} has no field {}.", source.arguments[0].type.ToSql(),
         QuoteName(name.AsString()));
  }
  binding->signature.argument_types = {kString, binding->signature.argument_types[0]};
  binding->kernel = [kernel = std::move(binding->kernel)](const KernelInput& input) {
    return kernel({input.arguments.subspan(1), input.rows, input.position});
  };
  return *binding;
}

std::string_view ShortDayName(int32_t days) { return WeekdayName(Weekday(days)).substr(0, 3); }
std::string_view ShortMonthName(const CivilDate& date) { return MonthName(date.month).substr(0, 3); }

void Declare(std::vector<Function>& functions) {
  const auto add = [&](std::vector<std::string_view> names, std::string_view summary, std::string_view example,
                       std::string_view result, Binder bind) {
    functions.push_back({.names = std::move(names),
                         .summary = summary,
                         .example = example,
                         .result = result,
                         .min_arguments = 1,
                         .body = ScalarFunction{.bind = bind}});
  };
  add({"year"}, "The year of a date.", "SELECT year('2024-02-29')", "2024", BindDateField<Year>);
  add({"quarter"}, "The quarter of a date, from 1 to 4.", "SELECT quarter('2024-04-01')", "2", BindDateField<Quarter>);
  add({"month"}, "The month of a date, from 1 to 12.", "SELECT month('2024-02-29')", "2", BindDateField<Month>);
  add({"day", "dayofmonth"}, "The day of the month.", "SELECT day('2024-02-29')", "29", BindDateField<DayOfMonth>);
  add({"dayofweek"}, "The day of the week, from 1 for Sunday to 7 for Saturday.", "SELECT dayofweek('2024-02-29')", "5",
      BindDateField<DayFromSunday>);
  add({"weekday"}, "The day of the week, from 0 for Monday to 6 for Sunday.", "SELECT weekday('2024-02-29')", "3",
      BindDateField<Weekday>);
  add({"dayofyear"}, "The day of the year, from 1.", "SELECT dayofyear('2024-02-29')", "60", BindDateField<DayOfYear>);
  add({"weekofyear"}, "The ISO week of a date.", "SELECT weekofyear('2021-01-01')", "53", BindDateField<WeekOfYear>);
  add({"dayname"}, "The day of the week in three letters.", "SELECT dayname('2024-02-29')", "Thu",
      BindDateField<ShortDayName>);
  add({"monthname"}, "The month in three letters.", "SELECT monthname('2024-02-29')", "Feb",
      BindDateField<ShortMonthName>);
  add({"hour"}, "The hour of a time or timestamp.", "SELECT hour('2024-02-29 13:45:30')", "13", kBindHour);
  add({"minute"}, "The minute of a time or timestamp.", "SELECT minute('2024-02-29 13:45:30')", "45", kBindMinute);
  add({"second"}, "The whole seconds of a time or timestamp.", "SELECT second('2024-02-29 13:45:30.9')", "30",
      BindTimeField<kMicrosPerSecond, kMicrosPerMinute>);
  functions.push_back({.names = {"extract", "datepart"},
                       .summary = "A field, such as YEAR, WEEK, DOW or SECOND, of a date, time, timestamp or interval.",
                       .example = "SELECT extract(MONTH FROM DATE '2024-02-29')",
                       .result = "2",
                       .min_arguments = 2,
                       .print =
                           [](std::string_view name, std::span<const std::string> arguments) {
                             return Format("{}({} FROM {})", name, arguments[0], arguments[1]);
                           },
                       .body = ScalarFunction{.bind = BindExtract}});
  functions.push_back({.names = {"date_part"},
                       .summary = "As extract, with the field named by a string.",
                       .example = "SELECT date_part('doy', DATE '2024-02-29')",
                       .result = "60",
                       .min_arguments = 2,
                       .body = ScalarFunction{.bind = BindExtract}});
}

const FunctionFamily kFields{kDatetimeFamily, Declare};

}  // namespace
}  // namespace firesteel::core
