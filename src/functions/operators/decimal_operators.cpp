#include "functions/operators/decimal_operators.h"

#include <algorithm>
#include <cstdlib>

#include "functions/decimal_arithmetic.h"
#include "functions/decimal_vectors.h"

namespace firesteel::core {
namespace {

constexpr RowError kResultOutOfRange{kDecimalOutOfRange,
                                     "The result for {0} and {1} has more digits than its decimal type. Cast to "
                                     "DOUBLE, or use try_add, try_subtract, try_multiply or try_divide to get NULL."};

std::optional<Int128> PositiveRemainder(ScaledDecimal left, ScaledDecimal right, const DataType& result) {
  const std::optional<Int128> remainder = DecimalRemainder(left, right, result);
  if (!remainder || *remainder >= 0 || right.unscaled < 0) return remainder;
  return AddDecimals({*remainder, result.scale()}, right, result);
}

RowResult<Int128> ComputeRow(Arithmetic operation, ScaledDecimal left, ScaledDecimal right, const DataType& type) {
  std::optional<Int128> result;
  switch (operation) {
    case Arithmetic::kAdd:
      result = AddDecimals(left, right, type);
      break;
    case Arithmetic::kSubtract:
      result = AddDecimals(left, {-right.unscaled, right.scale}, type);
      break;
    case Arithmetic::kMultiply:
      result = MultiplyDecimals(left, right, type);
      break;
    case Arithmetic::kDivide:
    case Arithmetic::kWholeDivide:
      if (right.unscaled == 0) return Reject(kDivisionByZero);
      result = operation == Arithmetic::kDivide ? DivideDecimals(left, right, type) : DecimalWholeQuotient(left, right);
      break;
    case Arithmetic::kRemainder:
    case Arithmetic::kPositiveRemainder:
      if (right.unscaled == 0) return Reject(kRemainderByZero);
      result = (operation == Arithmetic::kRemainder ? DecimalRemainder : PositiveRemainder)(left, right, type);
      break;
  }
  if (!result) return Reject(kResultOutOfRange);
  return *result;
}

Kernel MakeWideKernel(Arithmetic operation, int left_scale, int right_scale, const DataType& result, ErrorMode mode) {
  const auto compute = [=](Int128 left, Int128 right) {
    return ComputeRow(operation, {left, left_scale}, {right, right_scale}, result);
  };
  if (operation != Arithmetic::kWholeDivide) return MakeDecimalKernel(compute, result, mode);
  // Spark keeps the low 64 bits of the quotient, even in ANSI mode.
  const auto compute_long = [=](Int128 left, Int128 right) {
    return compute(left, right).transform([](Int128 quotient) { return static_cast<int64_t>(quotient); });
  };
  return MakeDecimalKernel(compute_long, result, mode);
}

/// The unscaled values at `scale`, if they fit 64 bits there.
std::optional<Vector> LongsAtScale(const Vector& decimals, int scale) {
  std::optional<Vector> longs = UnscaledLongs(decimals);
  const Int128 factor = kPowersOfTen[scale - decimals.type().scale()];
  if (!longs || factor == 1) return longs;
  if (!FitsInt64(factor)) return std::nullopt;
  const Vector factors = Vector::Constant(Value::Long(static_cast<int64_t>(factor)), decimals.size());
  return ComputeLongsExactly(Arithmetic::kMultiply, *longs, factors);
}

/// An exact result of 64 bits needs no check of its digits: the type has room for any, or else has 38.
std::optional<Vector> ComputeNarrow(Arithmetic operation, const Vector& left, const Vector& right,
                                    const DataType& result) {
  const bool aligns = operation != Arithmetic::kMultiply;
  const std::optional<Vector> first = LongsAtScale(left, (aligns ? result : left.type()).scale());
  if (!first) return std::nullopt;
  const std::optional<Vector> second = LongsAtScale(right, (aligns ? result : right.type()).scale());
  if (!second) return std::nullopt;
  const std::optional<Vector> unscaled = ComputeLongsExactly(operation, *first, *second);
  if (!unscaled) return std::nullopt;
  return DecimalsFromLongs(result, *unscaled);
}

/// The same for a quotient, rounded half away from zero. A divisor of zero, even under a NULL, is left to the wide
/// kernel.
std::optional<Vector> DivideNarrow(const Vector& left, const Vector& right, const DataType& result) {
  const int scale = result.scale() + right.type().scale();
  if (scale < left.type().scale() || scale - left.type().scale() >= std::ssize(kPowersOfTen)) return std::nullopt;
  const std::optional<Vector> first = LongsAtScale(left, scale);
  const std::optional<Vector> second = UnscaledLongs(right);
  if (!first || !second) return std::nullopt;
  const Vector dividends = first->Flatten();
  const Vector divisors = second->Flatten();
  const size_t rows = dividends.size();
  Buffer quotients = Buffer::Allocate<int64_t>(rows);
  for (size_t row = 0; row < rows; ++row) {
    const int64_t dividend = dividends.values<int64_t>()[row];
    const int64_t divisor = divisors.values<int64_t>()[row];
    if (divisor == 0 || dividend == INT64_MIN || divisor == INT64_MIN) return std::nullopt;
    const int64_t rest = std::abs(dividend % divisor);
    const int64_t away = (dividend < 0) == (divisor < 0) ? 1 : -1;
    quotients.mutable_data<int64_t>()[row] = (dividend / divisor) + (rest >= std::abs(divisor) - rest ? away : 0);
  }
  const Buffer nulls = UniteNulls(dividends.null_buffer(), divisors.null_buffer(), rows);
  return DecimalsFromLongs(result, Vector::Flat(TypeId::kLong, rows, std::move(quotients), nulls));
}

bool NeverRounds(Arithmetic operation, int left_scale, int right_scale, int result_scale) {
  if (operation == Arithmetic::kMultiply) return result_scale == left_scale + right_scale;
  return operation <= Arithmetic::kSubtract && result_scale == std::max(left_scale, right_scale);
}

}  // namespace

DataType DecimalResultType(Arithmetic operation, const DataType& left, const DataType& right,
                           const Settings& settings) {
  const bool allow_loss = settings.Get(kAllowPrecisionLoss);
  switch (operation) {
    case Arithmetic::kAdd:
    case Arithmetic::kSubtract:
      return DecimalSumType(left, right, allow_loss);
    case Arithmetic::kMultiply:
      return DecimalProductType(left, right, allow_loss);
    case Arithmetic::kDivide:
      return DecimalQuotientType(left, right, allow_loss);
    case Arithmetic::kRemainder:
    case Arithmetic::kPositiveRemainder:
      return DecimalRemainderType(left, right, allow_loss);
    case Arithmetic::kWholeDivide:
      return TypeId::kLong;
  }
  FailInternally("every operation has a result type");
}

Kernel MakeDecimalOperator(Arithmetic operation, const DataType& left, const DataType& right, const DataType& result,
                           ErrorMode mode) {
  Kernel wide = MakeWideKernel(operation, left.scale(), right.scale(), result, mode);
  const bool divides = operation == Arithmetic::kDivide;
  if (!divides && !NeverRounds(operation, left.scale(), right.scale(), result.scale())) return wide;
  return [operation, divides, result, wide = std::move(wide)](const KernelInput& input) {
    std::optional<Vector> narrow = divides ? DivideNarrow(input.arguments[0], input.arguments[1], result)
                                           : ComputeNarrow(operation, input.arguments[0], input.arguments[1], result);
    return narrow ? *std::move(narrow) : wide(input);
  };
}

}  // namespace firesteel::core
