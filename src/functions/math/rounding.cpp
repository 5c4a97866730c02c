#include "functions/math/rounding.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "formats/decimals.h"
#include "functions/coercion.h"
#include "functions/decimal_arithmetic.h"
#include "functions/decimal_vectors.h"
#include "functions/operators/number_operators.h"
#include "functions/registry.h"
#include "functions/value_errors.h"

namespace firesteel::core {
namespace {

constexpr RowError kIntegerOverflow{kArithmeticOverflow,
                                    "{0} rounds to a number too large for its type. Cast it to a wider one."};
constexpr RowError kDecimalOverflow{{"NUMERIC_VALUE_OUT_OF_RANGE.WITHOUT_SUGGESTION", "22003", ErrorKind::kArithmetic},
                                    "{0} rounds to a number of more than 38 digits."};

/// Rounds the digits that the value prints as, so 2.675 goes up although the nearest double is below it.
double RoundPrintedDigits(double value, int64_t scale, Rounding rounding) {
  const ShortestDigits printed = FindShortestDigits(value);
  if (-printed.exponent <= scale) return value;
  const auto digits = static_cast<int64_t>(DropDigits(printed.digits, -printed.exponent - scale, rounding));
  return ParseDouble(Format("{}e{}", value < 0 ? -digits : digits, -scale)).value_or(0);
}

double RoundDouble(double value, int32_t scale, Rounding rounding) {
  constexpr int32_t kLargestExactPower = 18;
  if (!std::isfinite(value)) return value;
  if (value == 0) return 0;
  if (scale >= 0 && scale <= kLargestExactPower) {
    // Away from a tie, the error of the multiplication cannot change the digits.
    const auto factor = static_cast<double>(static_cast<int64_t>(kPowersOfTen[scale]));
    const double scaled = value * factor;
    const double nearest = std::rint(scaled);
    if (std::abs(scaled) < 0x1p40 && std::abs(scaled - nearest) < 0.499) return (nearest / factor) + 0.0;
  }
  return RoundPrintedDigits(value, scale, rounding);
}

/// `value` with its last `dropped` digits rounded away and `zeros` zeros in their place, if that fits 38 digits.
std::optional<Int128> ReplaceDigits(Int128 value, int64_t dropped, int64_t zeros, Rounding rounding) {
  const Int128 kept = DropDigits(value, dropped, rounding);
  if (kept == 0 || zeros == 0) return kept;
  if (zeros > DataType::kMaxPrecision || !FitsPrecision(kept, DataType::kMaxPrecision - static_cast<int>(zeros)))
    return std::nullopt;
  return kept * kPowersOfTen[zeros];
}

template <typename T>
RowLogic RoundIntegers(Rounding rounding, bool wraps) {
  return [rounding, wraps](T value, int32_t scale) -> RowResult<T> {
    if (scale >= 0) return value;
    const Int128 rounded = ReplaceDigits(value, -int64_t{scale}, -int64_t{scale}, rounding).value_or(0);
    if (rounded != static_cast<T>(rounded) && !wraps) return Reject(kIntegerOverflow);
    return static_cast<T>(rounded);
  };
}

DataType RoundedDecimalType(const DataType& type, int64_t scale) {
  const int whole_digits = type.precision() - type.scale() + 1;
  const auto limited = static_cast<int>(std::clamp<int64_t>(scale, -DataType::kMaxPrecision, type.scale()));
  return scale < 0 ? BoundedDecimal(std::max(whole_digits, 1 - limited), 0)
                   : BoundedDecimal(whole_digits + limited, limited);
}

ScalarBinding BindDecimalRounding(const DataType& type, const Value& scale, Rounding rounding) {
  const DataType result = RoundedDecimalType(type, scale.is_null() ? 0 : scale.AsInt64());
  const auto round = [rounding, from = int64_t{type.scale()}](Int128 value, int32_t to) -> RowResult<Int128> {
    const std::optional<Int128> rounded =
        ReplaceDigits(value, std::max<int64_t>(from - to, 0), std::max<int64_t>(-int64_t{to}, 0), rounding);
    if (!rounded) return Reject(kDecimalOverflow);
    return *rounded;
  };
  // Spark raises this overflow with ANSI mode off too.
  return {.signature = {{type, TypeId::kInt}, result, true},
          .kernel = MakeDecimalKernel(round, result, ErrorMode::kAnsi),
          .propagates_null = true};
}

RowLogic RoundingLogic(const DataType& type, Rounding rounding, ErrorMode mode) {
  if (type.Is(TypeId::kDouble))
    return [rounding](double value, int32_t scale) { return RoundDouble(value, scale, rounding); };
  if (type.Is(TypeId::kFloat)) {
    return [rounding](float value, int32_t scale) { return static_cast<float>(RoundDouble(value, scale, rounding)); };
  }
  return VisitIntegerType(type.physical(),
                          [&]<typename T> { return RoundIntegers<T>(rounding, mode == ErrorMode::kLegacy); });
}

ScalarFunction RoundToNearest(Rounding rounding) {
  return {.bind = [rounding](const BindRequest& request) {
    const DataType type = ExpectNumeric(request, 0);
    const Value scale = ExpectConstant(request, 1, TypeId::kInt);
    if (type.Is(TypeId::kDecimal)) return BindDecimalRounding(type, scale, rounding);
    return RoundingLogic(type, rounding, request.mode).AlwaysNullable().Bind(request);
  }};
}

bool FitsLong(double value) { return std::abs(value) < 0x1p63; }

/// For a value that does not fit. As in Java's cast, NaN is 0, and any other is the nearest end of the range.
int64_t SaturateToLong(double value) {
  if (std::isnan(value)) return 0;
  return value > 0 ? std::numeric_limits<int64_t>::max() : std::numeric_limits<int64_t>::min();
}

// These truncate and correct, since std::floor is a call into the C library on plain x86-64.
int64_t Floor(double value) {
  if (!FitsLong(value)) [[unlikely]]
    return SaturateToLong(value);
  const auto whole = static_cast<int64_t>(value);
  return whole - (static_cast<double>(whole) > value ? 1 : 0);
}

int64_t Ceiling(double value) {
  if (!FitsLong(value)) [[unlikely]]
    return SaturateToLong(value);
  const auto whole = static_cast<int64_t>(value);
  return whole + (static_cast<double>(whole) < value ? 1 : 0);
}

ScalarBinding BindRoundToWhole(const BindRequest& request, const DataType& type, Rounding rounding) {
  if (type.Is(TypeId::kDecimal)) {
    const DataType result = type.scale() == 0 ? type : RoundedDecimalType(type, 0);
    const auto round = [rounding, scale = type.scale()](Int128 value) { return DropDigits(value, scale, rounding); };
    return {.signature = {{type}, result, true},
            .kernel = MakeDecimalKernel(round, result, request.mode),
            .propagates_null = true};
  }
  RowLogic logic = [](int64_t value) { return value; };
  if (type.IsFloating()) logic = rounding == Rounding::kFloor ? RowLogic(Logic<Floor>()) : RowLogic(Logic<Ceiling>());
  return logic.AlwaysNullable().Bind(request);
}

ScalarFunction RoundInDirection(Rounding rounding) {
  return {.bind = [rounding](const BindRequest& request) {
    const DataType type = ExpectNumeric(request, 0);
    if (request.arguments.size() == 1) return BindRoundToWhole(request, type, rounding);
    const Argument& scale = request.arguments[1];
    if (!scale.constant || !scale.type.Is(TypeId::kInt) || scale.constant().is_null()) {
      Fail(kArgumentNotConstant, "The scale of `{}` must be a constant INT that is not NULL.", request.name);
    }
    return BindDecimalRounding(ExpectDecimal(request, 0), scale.constant(), rounding);
  }};
}

std::string PrintFloorOrCeiling(std::string_view name, std::span<const std::string> arguments) {
  const bool is_upper_case = arguments.size() == 1 && name != "ceiling";
  return Format("{}({})", is_upper_case ? AsciiUpper(name) : std::string(name), JoinText(arguments, ", "));
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"round"},
                       .summary = "round(x[, scale]): to that many decimal places, with halves away from zero.",
                       .example = "SELECT round(2.345, 2)",
                       .result = "2.35",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .defaults = {"0"},
                       .body = RoundToNearest(Rounding::kHalfUp)});
  functions.push_back({.names = {"bround"},
                       .summary = "bround(x[, scale]): to that many decimal places, with halves to the even digit.",
                       .example = "SELECT bround(2.345, 2)",
                       .result = "2.34",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .defaults = {"0"},
                       .body = RoundToNearest(Rounding::kHalfEven)});
  functions.push_back({.names = {"floor"},
                       .summary = "floor(x[, scale]): rounded down, to a whole number or that many decimal places.",
                       .example = "SELECT floor(-1.5)",
                       .result = "-2",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .print = PrintFloorOrCeiling,
                       .body = RoundInDirection(Rounding::kFloor)});
  functions.push_back({.names = {"ceil", "ceiling"},
                       .summary = "ceil(x[, scale]): rounded up, to a whole number or that many decimal places.",
                       .example = "SELECT ceil(1.21, 1)",
                       .result = "1.3",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .print = PrintFloorOrCeiling,
                       .body = RoundInDirection(Rounding::kCeiling)});
  functions.push_back({.names = {"rint"},
                       .summary = "The nearest whole DOUBLE, with halves to the even one.",
                       .example = "SELECT rint(2.5)",
                       .result = "2.0",
                       .min_arguments = 1,
                       .body = RowFunction(RowLogic([](double x) { return std::rint(x); }).AlwaysNullable())});
}

const FunctionFamily kRounding{"Math", Declare};

}  // namespace

Int128 DropDigits(Int128 value, int64_t digits, Rounding rounding) {
  const int sign = value < 0 ? -1 : 1;
  const bool is_outwards = rounding == (value < 0 ? Rounding::kFloor : Rounding::kCeiling);
  if (digits > DataType::kMaxPrecision) return is_outwards && value != 0 ? sign : 0;

  const Int128 divisor = kPowersOfTen[digits];
  const Int128 quotient = value / divisor;
  const Int128 below = (value - (quotient * divisor)) * sign;
  const Int128 above = divisor - below;
  if (below == 0) return quotient;
  if (rounding == Rounding::kFloor || rounding == Rounding::kCeiling) return is_outwards ? quotient + sign : quotient;
  const bool breaks_tie_outwards = rounding == Rounding::kHalfUp || quotient % 2 != 0;
  return below > above || (below == above && breaks_tie_outwards) ? quotient + sign : quotient;
}

}  // namespace firesteel::core
