#include "functions/datetime/arithmetic.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/datetime_settings.h"
#include "functions/argument_checks.h"
#include "functions/cast.h"
#include "functions/coercion.h"
#include "functions/datetime/common.h"
#include "functions/datetime/temporal_operations.h"
#include "functions/datetime/times.h"
#include "functions/decimal_arithmetic.h"

namespace firesteel::core {
namespace {

using enum TypeId;

constexpr ErrorClass kAvoidableOverflow{"INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION", "22015",
                                        ErrorKind::kArithmetic};
constexpr RowError kQuotientOverflow{kAvoidableOverflow,
                                     "{0} divided by {1} is too long for an interval. try_divide gives NULL instead."};
constexpr RowError kSumOverflow{kAvoidableOverflow,
                                "{0} and {1} together are too long for an interval. try_add gives NULL instead."};
constexpr RowError kIntervalDividedByZero{{"INTERVAL_DIVIDED_BY_ZERO", "22012", ErrorKind::kArithmetic},
                                          "{0} is divided by zero. try_divide gives NULL instead."};
constexpr RowError kTimeAddedToDate{
    {"INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION", "22006", ErrorKind::kIllegalArgument},
    "The interval {1} is not whole days. Cast the date {0} to a timestamp first."};

/// left + sign * right, field by field.
RowResult<Int128> AddCalendarIntervals(Int128 left, Int128 right, int sign, bool wraps) {
  CalendarInterval sum = CalendarInterval::Unpack(left);
  const CalendarInterval other = CalendarInterval::Unpack(right);
  const bool months = __builtin_add_overflow(sum.months, int64_t{sign} * other.months, &sum.months);
  const bool days = __builtin_add_overflow(sum.days, int64_t{sign} * other.days, &sum.days);
  const bool micros = __builtin_add_overflow(sum.microseconds, Int128{sign} * other.microseconds, &sum.microseconds);
  if ((months || days || micros) && !wraps) return Reject(kIntervalOverflow);
  return sum.Pack();
}

template <typename T>
RowLogic IntervalSum(int sign) {
  return [sign](T left, T right) { return FitOrReject<T>(left + (Int128{sign} * right), kSumOverflow); };
}

ScalarBinding BindIntervalSum(const BindRequest& request, int sign) {
  const DataType type = ExpectCommonType(request);
  if (type.Is(kCalendarInterval)) {
    const bool wraps = request.mode == ErrorMode::kLegacy;
    return RowLogic([=](Int128 left, Int128 right) { return AddCalendarIntervals(left, right, sign, wraps); })
        .Bind(Strictly(request));
  }
  RowLogic logic = type.Is(kYearMonthInterval) ? IntervalSum<int32_t>(sign) : IntervalSum<int64_t>(sign);
  return logic.Takes({type, type}).Gives(type).Bind(Strictly(request));
}

template <typename Interval>
CalendarInterval Signed(Interval value, int sign) {
  const CalendarInterval interval = AsCalendarInterval(value);
  if (sign > 0) return interval;
  return CalendarInterval::Unpack(AddCalendarIntervals(0, interval.Pack(), -1, /*wraps=*/true).value_or(0));
}

template <typename Interval>
RowLogic ShiftDate(int sign, bool allows_time) {
  return [=](int32_t date, Interval value) -> RowResult<int32_t> {
    const CalendarInterval interval = Signed(value, sign);
    if (interval.microseconds != 0 && !allows_time) return Reject(kTimeAddedToDate);
    const int64_t day = interval.months == 0 ? date : AddMonths(date, interval.months);
    return FitOrReject<int32_t>(day + interval.days + DayOf(interval.microseconds), kDatetimeOutOfRange);
  };
}

template <typename Interval>
RowLogic ShiftTimestamp(int sign, const TimeZone& zone) {
  return [=](int64_t instant, Interval value) {
    return OrReject(AddToTimestamp(instant, Signed(value, sign), zone), kDatetimeOutOfRange);
  };
}

/// A date, a timestamp or a string, moved by an interval.
template <typename Interval>
ScalarBinding BindShift(const BindRequest& request, const DataType& interval, int sign) {
  const DataType& start = request.arguments[0].type;
  if (start.Is(kNull)) FailArgumentType(request, 0, "DATE or TIMESTAMP");
  if (start.Is(kDate) && !(interval.Is(kDayTimeInterval) && interval.end_field() != IntervalField::kDay)) {
    return ShiftDate<Interval>(sign, request.mode == ErrorMode::kLegacy)
        .Takes({kDate, interval})
        .Gives(kDate)
        .Bind(Strictly(request));
  }
  const Clock clock = ClockFor(start, request.settings);
  ScalarBinding binding = ShiftTimestamp<Interval>(sign, clock.zone)
                              .Takes({clock.type, interval})
                              .Gives(clock.type)
                              .Bind(Strictly(request));
  if (!start.Is(kString)) return binding;

  // A string is read as a timestamp, and the result is a string again.
  binding.signature = {.argument_types = {kString, interval}, .result_type = kString};
  binding.kernel = [parse = BindCast(kString, kTimestamp, request.mode, request.settings), shift = binding.kernel,
                    print = BindCast(kTimestamp, kString, request.mode, request.settings)](const KernelInput& input) {
    const std::array vectors{parse(input.arguments[0]), input.arguments[1]};
    return print(shift({vectors, input.rows, input.position}));
  };
  return binding;
}

ScalarBinding BindAnyShift(const BindRequest& request, int sign) {
  const DataType& interval = request.arguments[1].type;
  if (interval.Is(kYearMonthInterval)) return BindShift<int32_t>(request, interval, sign);
  if (interval.Is(kCalendarInterval)) return BindShift<Int128>(request, interval, sign);
  return BindShift<int64_t>(request, interval.Is(kNull) ? kDayTimeInterval : interval, sign);
}

/// Whole months, and then days, as java.time.Period counts them.
Int128 PeriodBetween(int32_t end_day, int32_t start_day) {
  const CivilDate start = ToCivil(start_day);
  const CivilDate end = ToCivil(end_day);
  CalendarInterval period{.months = MonthsApart(start, end), .days = end.day - start.day};
  if (period.months > 0 && period.days < 0) {
    period.days = static_cast<int32_t>(end_day - AddMonths(start_day, --period.months));
  } else if (period.months < 0 && period.days > 0) {
    ++period.months;
    period.days -= DaysInMonth(end.year, end.month);
  }
  return period.Pack();
}

RowLogic DateDifference(bool legacy) {
  if (legacy) return Logic<PeriodBetween>();
  return RowLogic(
             [](int32_t end, int32_t start) { return OrReject(ToMicros(int64_t{end} - start), kIntervalOverflow); })
      .Gives(DataType::Interval(IntervalField::kDay, IntervalField::kDay));
}

RowLogic TimestampDifference(bool legacy, const TimeZone& zone) {
  if (legacy) {
    return [](int64_t end, int64_t start) {
      return FitOrReject<int64_t>(Int128{end} - start, kIntervalOverflow).transform([](int64_t micros) {
        return CalendarInterval{.microseconds = micros}.Pack();
      });
    };
  }
  return RowLogic([zone](int64_t end, int64_t start) {
           return FitOrReject<int64_t>(Int128{zone.ToLocal(end)} - zone.ToLocal(start), kIntervalOverflow);
         })
      .Gives(kDayTimeInterval);
}

ScalarBinding BindDatetimeDifference(const BindRequest& request) {
  const DataType& left = request.arguments[0].type;
  const DataType& right = request.arguments[1].type;
  const auto either_is = [&](TypeId id) { return left.Is(id) || right.Is(id); };
  if (!UsesAnsiTypes(request) && either_is(kString) && !right.Is(kDate)) {
    FailArgumentType(request, left.Is(kString) ? 0 : 1, "a date or timestamp");
  }
  const bool legacy = request.settings.Get(kLegacyIntervals);
  if (!either_is(kTimestamp) && !either_is(kTimestampNtz)) {
    return DateDifference(legacy).Takes({kDate, kDate}).Bind(Strictly(request));
  }
  const Clock clock = ClockFor(either_is(kTimestampNtz) ? kTimestampNtz : kTimestamp, request.settings);
  return TimestampDifference(legacy, clock.zone).Takes({clock.type, clock.type}).Bind(Strictly(request));
}

template <typename T>
RowLogic IntervalQuotient() {
  return [](T dividend, T divisor) -> RowResult<int64_t> {
    if (divisor == 0) return Reject(kDivisionByZero);
    return static_cast<T>(Int128{dividend} / divisor);  // Spark lets it wrap around.
  };
}

ScalarBinding BindIntervalQuotient(const BindRequest& request) {
  const DataType type = ExpectCommonType(request);
  RowLogic logic = type.Is(kYearMonthInterval) ? IntervalQuotient<int32_t>() : IntervalQuotient<int64_t>();
  return logic.Takes({type, type}).AlwaysNullable().Bind(request);
}

/// Rounds half away from zero.
template <typename T>
RowResult<T> RoundToInterval(double value) {
  if (!(std::abs(value) < 0x1p64)) return Reject(kIntervalOverflow);
  return FitOrReject<T>(static_cast<Int128>(std::round(value)), kIntervalOverflow);
}

template <typename T>
RowLogic ScaleByDouble(bool divides) {
  return [divides](T interval, double number) -> RowResult<T> {
    if (divides && number == 0) return Reject(kIntervalDividedByZero);
    const auto length = static_cast<double>(interval);
    return RoundToInterval<T>(divides ? length / number : length * number);
  };
}

template <typename T>
RowLogic ScaleByDecimal(bool divides, int scale) {
  return [divides, scale, whole = DataType::Decimal(DataType::kMaxPrecision, 0)](T interval,
                                                                                 Int128 number) -> RowResult<T> {
    if (divides && number == 0) return Reject(kIntervalDividedByZero);
    if (divides && number == -1 && scale == 0) return FitOrReject<T>(-Int128{interval}, kQuotientOverflow);
    const std::optional<Int128> result =
        (divides ? DivideDecimals : MultiplyDecimals)({interval, 0}, {number, scale}, whole);
    return result ? FitOrReject<T>(*result, kIntervalOverflow) : Reject(kIntervalOverflow);
  };
}

template <typename T>
RowLogic MultiplyByInteger() {
  return [](T interval, int64_t factor) { return FitOrReject<T>(Int128{interval} * factor, kIntervalOverflow); };
}

/// A fraction of a month is dropped, and one of a day becomes microseconds.
RowResult<Int128> ScaleCalendarInterval(Int128 packed, double number, bool divides) {
  if (divides && number == 0) return Reject(kIntervalDividedByZero);
  const auto scale = [&](double field) { return divides ? field / number : field * number; };
  const CalendarInterval interval = CalendarInterval::Unpack(packed);
  const double exact_days = scale(interval.days);
  const RowResult<int32_t> months = RoundToInterval<int32_t>(std::trunc(scale(interval.months)));
  const RowResult<int32_t> days = RoundToInterval<int32_t>(std::trunc(exact_days));
  const RowResult<int64_t> micros = RoundToInterval<int64_t>(scale(static_cast<double>(interval.microseconds)) +
                                                             ((exact_days - std::trunc(exact_days)) * kMicrosPerDay));
  if (!months || !days || !micros) return Reject(kIntervalOverflow);
  return CalendarInterval{*months, *days, *micros}.Pack();
}

ScalarBinding BindScaling(const BindRequest& request) {
  const DataType& interval = request.arguments[0].type;
  const bool divides = request.name == "/";
  DataType number = ExpectNumeric(request, 1);
  if (interval.Is(kCalendarInterval)) {
    return RowLogic([divides](Int128 packed, double factor) { return ScaleCalendarInterval(packed, factor, divides); })
        .AlwaysNullable()
        .Bind(request);
  }
  const bool months = interval.Is(kYearMonthInterval);
  if (number.IsIntegral() && !divides) {
    RowLogic logic = months ? MultiplyByInteger<int32_t>() : MultiplyByInteger<int64_t>();
    return logic.Takes({interval, kLong}).Gives(interval.id()).Bind(Strictly(request));
  }
  number = number.IsFloating() ? kDouble : DataType::Decimal(DataType::kMaxPrecision, AsDecimal(number).scale());
  RowLogic logic = number.IsFloating()
                       ? (months ? ScaleByDouble<int32_t> : ScaleByDouble<int64_t>)(divides)
                       : (months ? ScaleByDecimal<int32_t> : ScaleByDecimal<int64_t>)(divides, number.scale());
  return logic.Takes({interval, number}).Gives(interval.id()).Bind(Strictly(request));
}

template <typename T>
RowLogic IntervalOpposite(bool only_if_negative) {
  return [only_if_negative](T value) {
    return FitOrReject<T>(only_if_negative && value > 0 ? value : -Int128{value}, kIntervalOverflow);
  };
}

std::optional<ScalarBinding> BindUnary(const BindRequest& request) {
  const DataType& type = request.arguments[0].type;
  const bool absolute = request.name == "abs";
  if (type.Is(kCalendarInterval) && !absolute) {
    const bool wraps = request.mode == ErrorMode::kLegacy;
    return RowLogic([wraps](Int128 value) { return AddCalendarIntervals(0, value, -1, wraps); })
        .Bind(Strictly(request));
  }
  if (!type.IsAnsiInterval()) return std::nullopt;
  RowLogic logic =
      type.Is(kYearMonthInterval) ? IntervalOpposite<int32_t>(absolute) : IntervalOpposite<int64_t>(absolute);
  return logic.Takes({type}).Gives(type).Bind(Strictly(request));
}

ScalarBinding BindOperation(const BindRequest& request, TemporalOperation operation) {
  const int sign = request.name == "-" ? -1 : 1;
  switch (operation) {
    case TemporalOperation::kIntervalSum:
      return BindIntervalSum(request, sign);
    case TemporalOperation::kShift:
    case TemporalOperation::kShiftByWholeDays:
      return BindAnyShift(request, sign);
    case TemporalOperation::kShiftTime:
      return BindTimeShift(request, sign);
    case TemporalOperation::kAddDays:
      return BindAddDays(request, sign);
    case TemporalOperation::kDifference:
      return BindDatetimeDifference(request);
    case TemporalOperation::kTimeDifference:
      return BindTimeDifference(request);
    case TemporalOperation::kScale:
      return BindScaling(request);
    case TemporalOperation::kQuotient:
      break;
  }
  return BindIntervalQuotient(request);
}

/// Binds `left op right` as `right op left`.
ScalarBinding BindSwapped(const BindRequest& request, TemporalOperation operation) {
  const std::array arguments{request.arguments[1], request.arguments[0]};
  ScalarBinding binding = BindOperation({request.name, arguments, request.mode, request.settings}, operation);
  std::ranges::reverse(binding.signature.argument_types);
  binding.kernel = [kernel = std::move(binding.kernel)](const KernelInput& input) {
    const std::array vectors{input.arguments[1], input.arguments[0]};
    return kernel({vectors, input.rows, input.position});
  };
  return binding;
}

}  // namespace

std::optional<ScalarBinding> BindDatetimeArithmetic(const BindRequest& request) {
  if (request.arguments.size() == 1) return BindUnary(request);
  const std::optional<TemporalCall> call =
      ResolveTemporalCall(request.name, request.arguments[0].type, request.arguments[1].type, UsesAnsiTypes(request));
  if (!call) return std::nullopt;
  return call->swapped ? BindSwapped(request, call->operation) : BindOperation(request, call->operation);
}

}  // namespace firesteel::core
