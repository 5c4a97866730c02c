#include "functions/datetime/times.h"

#include <array>

#include "formats/datetime_pattern.h"
#include "formats/datetime_settings.h"
#include "formats/times.h"
#include "functions/argument_checks.h"
#include "functions/coercion.h"
#include "functions/datetime/common.h"
#include "functions/query_clock.h"

namespace firesteel::core {
namespace {

using enum TypeId;

constexpr ErrorClass kUnreadableTime{"CANNOT_PARSE_TIME", "22010", ErrorKind::kDateTime};
constexpr RowError kNotATime{kUnreadableTime, "{0} is not a time such as '13:45:30'. try_to_time gives NULL instead."};
constexpr RowError kNotOfPattern{kUnreadableTime, "{0} is not a time of the form {1}. try_to_time gives NULL instead."};
constexpr RowError kNoSuchTime{{"DATETIME_FIELD_OUT_OF_BOUNDS.WITHOUT_SUGGESTION", "22023", ErrorKind::kDateTime},
                               "There is no time with hour {0}, minute {1} and second {2}."};
constexpr RowError kUnknownUnit{{"INVALID_PARAMETER_VALUE.TIME_UNIT", "22023", ErrorKind::kIllegalArgument},
                                "{0} is not a unit of time. Use HOUR, MINUTE, SECOND, MILLISECOND or MICROSECOND."};
constexpr RowError kLeavesTheDay{kDatetimeOverflow, "Moving {0} by {1} goes past midnight."};

/// In nanoseconds, or 0 if there is no such unit.
int64_t FindUnit(std::string_view name) {
  constexpr auto kUnits = std::to_array<std::pair<std::string_view, int64_t>>({{"hour", kMicrosPerHour},
                                                                               {"minute", kMicrosPerMinute},
                                                                               {"second", kMicrosPerSecond},
                                                                               {"millisecond", kMicrosPerMilli},
                                                                               {"microsecond", 1}});
  for (const auto& [unit, micros] : kUnits) {
    if (EqualsIgnoreCase(name, unit)) return TimeFromMicros(micros);
  }
  return 0;
}

using LastUnit = LastSeen<int64_t, FindUnit>;

/// Spark's functions of times are all nullable, and all fail with ANSI mode off too.
ScalarBinding BindTimeLogic(RowLogic logic, const BindRequest& request) {
  ExpectTimeTypeEnabled(request.settings);
  return logic.AlwaysNullable().Bind(Strictly(request));
}

DatetimePattern CompileForParsing(std::string_view text) { return {text, DatetimePattern::Use::kParse}; }

ScalarBinding BindToTime(const BindRequest& request) {
  const DataType& source = request.arguments[0].type;
  if (!source.Is(kString) && !source.Is(kNull)) FailArgumentType(request, 0, "STRING");
  if (request.arguments.size() == 1) {
    return BindTimeLogic(
        RowLogic([](std::string_view text) { return OrReject(ParseTime(text), kNotATime); }).Gives(kTime), request);
  }
  RowLogic logic = [patterns = LastSeen<DatetimePattern, CompileForParsing>()](
                       std::string_view text, std::string_view form) mutable -> RowResult<int64_t> {
    const std::optional<TimestampParts> parts = patterns(form).ParseParts(text);
    if (!parts) return Reject(kNotOfPattern);
    return TimeFromMicros(parts->time_of_day);
  };
  return BindTimeLogic(logic.Gives(kTime), request);
}

std::string PrintToTime(std::string_view name, std::span<const std::string> arguments) {
  const std::string call = Format("to_time({})", JoinText(arguments, ", "));
  return name == "to_time" ? call : Format("{}({})", name, call);
}

ScalarBinding BindMakeTime(const BindRequest& request) {
  RowLogic logic = [](int32_t hour, int32_t minute, int64_t micros) -> RowResult<int64_t> {
    if (!IsTimeOfDay(hour, minute, micros)) return Reject(kNoSuchTime);
    return TimeFromMicros((hour * kMicrosPerHour) + (minute * kMicrosPerMinute) + micros);
  };
  return BindTimeLogic(logic.Takes({kInt, kInt, DataType::Decimal(16, 6)}).Gives(kTime), request);
}

ScalarBinding BindTimeTrunc(const BindRequest& request) {
  RowLogic logic = [units = LastUnit()](std::string_view name, int64_t time) mutable -> RowResult<int64_t> {
    const int64_t unit = units(name);
    if (unit == 0) return Reject(kUnknownUnit);
    return time - (time % unit);
  };
  const DataType type = ExpectTime(request, 1);
  return BindTimeLogic(logic.Takes({kString, type}).Gives(type), request);
}

ScalarBinding BindTimeDiff(const BindRequest& request) {
  RowLogic logic = [units = LastUnit()](std::string_view name, int64_t start,
                                        int64_t end) mutable -> RowResult<int64_t> {
    const int64_t unit = units(name);
    if (unit == 0) return Reject(kUnknownUnit);
    return (end - start) / unit;
  };
  return BindTimeLogic(logic.Takes({kString, ExpectTime(request, 1), ExpectTime(request, 2)}), request);
}

ScalarBinding BindCurrentTime(const BindRequest& request) {
  const Value digits = ExpectConstant(request, 0, kInt);
  if (digits.is_null() || digits.AsInt64() < 0 || digits.AsInt64() > DataType::kMaxTimePrecision) {
    Fail(kArgumentOutOfRange, "The precision of current_time must be from 0 to {}.", DataType::kMaxTimePrecision);
  }
  const DataType type = DataType::Time(static_cast<int>(digits.AsInt64()));
  const int64_t local = SessionTimeZone(request.settings).ToLocal(request.settings.Get(kQueryStartMicros));
  const Value now = Value::FromInteger(type, TruncateTime(TimeFromMicros(TimeOfDay(local)), type.precision()));
  return {.signature = {.result_type = type, .nullable = false},
          .kernel = [now](const KernelInput& input) { return Vector::Constant(now, input.rows); }};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back(
      {.names = {"current_time"},
       .summary = "The time of day at which the query began, with some digits of the second's fraction.",
       .example = "SELECT typeof(current_time(3))",
       .result = "time(3)",
       .max_arguments = 1,
       .defaults = {"6"},
       .body = ScalarFunction{.bind = BindCurrentTime}});
  functions.push_back({.names = {"to_time", "try_to_time"},
                       .summary = "A time read from text, by a pattern if one is given.",
                       .example = "SELECT to_time('1.45 PM', 'h.mm a')",
                       .result = "13:45:00",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .print = PrintToTime,
                       .body = ScalarFunction{.bind = BindToTime}});
  functions.push_back({.names = {"make_time"},
                       .summary = "The time with an hour, minute and second.",
                       .example = "SELECT make_time(13, 45, 30.5)",
                       .result = "13:45:30.5",
                       .min_arguments = 3,
                       .body = ScalarFunction{.bind = BindMakeTime}});
  functions.push_back({.names = {"time_trunc"},
                       .summary = "A time cut down to a unit from 'hour' to 'microsecond'.",
                       .example = "SELECT time_trunc('minute', TIME '13:45:30')",
                       .result = "13:45:00",
                       .min_arguments = 2,
                       .body = ScalarFunction{.bind = BindTimeTrunc}});
  functions.push_back({.names = {"time_diff"},
                       .summary = "The whole units from the first time to the second.",
                       .example = "SELECT time_diff('minute', TIME '13:45:30', TIME '14:00')",
                       .result = "14",
                       .min_arguments = 3,
                       .body = ScalarFunction{.bind = BindTimeDiff}});
}

const FunctionFamily kTimes{kDatetimeFamily, Declare};

}  // namespace

DataType ExpectTime(const BindRequest& request, size_t index) {
  const DataType& type = request.arguments[index].type;
  if (type.Is(kNull)) return kTime;
  if (!type.Is(kTime)) FailArgumentType(request, index, "TIME");
  return type;
}

ScalarBinding BindTimeShift(const BindRequest& request, int sign) {
  const DataType& time = request.arguments[0].type;
  const DataType interval = request.arguments[1].type.Is(kNull) ? kDayTimeInterval : request.arguments[1].type;
  const DataType result = interval.end_field() == IntervalField::kSecond ? kTime : time;
  RowLogic logic = [sign, precision = result.precision()](int64_t start, int64_t micros) -> RowResult<int64_t> {
    const Int128 moved = MicrosOfTime(start) + (Int128{sign} * micros);
    if (moved < 0 || moved >= kMicrosPerDay) return Reject(kLeavesTheDay);
    return TruncateTime(TimeFromMicros(static_cast<int64_t>(moved)), precision);
  };
  return BindTimeLogic(logic.Takes({time, interval}).Gives(result), request);
}

ScalarBinding BindTimeDifference(const BindRequest& request) {
  const auto as_time = [&](size_t index) -> DataType {
    return request.arguments[index].type.Is(kTime) ? request.arguments[index].type : kTime;
  };
  RowLogic logic = [](int64_t end, int64_t start) { return MicrosOfTime(end - start); };
  logic.Takes({as_time(0), as_time(1)}).Gives(DataType::Interval(IntervalField::kHour, IntervalField::kSecond));
  return BindTimeLogic(logic, request);
}

}  // namespace firesteel::core
