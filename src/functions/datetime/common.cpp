#include "functions/datetime/common.h"

#include "functions/argument_checks.h"
#include "functions/coercion.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kDaysNotWhole{"SECOND_FUNCTION_ARGUMENT_NOT_INTEGER", "22023", ErrorKind::kAnalysis};

/// A string counts days only in a function. With ANSI mode off it must be a constant whole number.
void ExpectDayCount(const BindRequest& request) {
  const Argument& days = request.arguments[1];
  if (days.type.Is(TypeId::kNull) || (days.type.IsIntegral() && !days.type.Is(TypeId::kLong))) return;
  const bool ansi = UsesAnsiTypes(request);
  if (!days.type.Is(TypeId::kString) || !request.name.starts_with("date") || !(ansi || days.constant)) {
    FailArgumentType(request, 1, "INT, SMALLINT or TINYINT");
  }
  if (ansi) return;
  const Value text = days.constant();
  if (!text.is_null() && !ParseInteger(Trim(text.AsString()))) {
    Fail(kDaysNotWhole, "The second argument of {} must be a whole number, not '{}'.", QuoteName(request.name),
         text.AsString());
  }
}

}  // namespace

BindRequest Strictly(const BindRequest& request) {
  return {request.name, request.arguments, request.mode == ErrorMode::kTry ? ErrorMode::kTry : ErrorMode::kAnsi,
          request.settings};
}

ScalarFunction ZonedFunction(RowLogic (*logic)(const TimeZone& zone)) {
  return {.bind = [logic](const BindRequest& request) {
    return logic(SessionTimeZone(request.settings)).Bind(Strictly(request));
  }};
}

Clock ClockFor(const DataType& type, const Settings& settings) {
  if (type.Is(TypeId::kTimestampNtz)) return {.type = type};
  return {.type = TypeId::kTimestamp, .zone = SessionTimeZone(settings)};
}

std::optional<int64_t> AddToTimestamp(int64_t instant, const CalendarInterval& interval, const TimeZone& zone) {
  std::optional<int64_t> moved = instant;
  if (interval.months != 0 || interval.days != 0) {
    const int64_t local = zone.ToLocal(instant);
    const int64_t day = interval.months == 0 ? DayOf(local) : AddMonths(DayOf(local), interval.months);
    moved = ToMicros(day + interval.days, TimeOfDay(local));
    if (moved) moved = zone.ToInstant(*moved, zone.OffsetAt(instant));
  }
  int64_t result = 0;
  if (!moved || __builtin_add_overflow(*moved, interval.microseconds, &result)) return std::nullopt;
  return result;
}

ScalarBinding BindAddDays(const BindRequest& request, int sign) {
  ExpectDayCount(request);
  // Spark lets the day wrap around.
  return RowLogic([sign](int32_t date, int32_t count) { return static_cast<int32_t>(date + (int64_t{sign} * count)); })
      .Takes({TypeId::kDate, TypeId::kInt})
      .Gives(TypeId::kDate)
      .Bind(request);
}

}  // namespace firesteel::core
