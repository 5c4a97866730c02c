#include "functions/decimal_arithmetic.h"

#include <algorithm>
#include <compare>

namespace firesteel::core {
namespace {

constexpr int kMaxDigits = DataType::kMaxPrecision;
constexpr int kMinAdjustedScale = 6;

/// Holds the product of any two decimals, and any decimal with 38 more digits of scale.
struct UInt256 {
  UInt128 high = 0;
  UInt128 low = 0;

  auto operator<=>(const UInt256&) const = default;
};

UInt256 operator+(const UInt256& left, const UInt256& right) {
  const UInt128 low = left.low + right.low;
  return {left.high + right.high + (low < left.low ? 1 : 0), low};
}

UInt256 operator-(const UInt256& left, const UInt256& right) {
  return {left.high - right.high - (left.low < right.low ? 1 : 0), left.low - right.low};
}

UInt128 LowWord(UInt128 value) { return static_cast<uint64_t>(value); }
UInt128 HighWord(UInt128 value) { return value >> 64U; }

UInt256 FullProduct(UInt128 left, UInt128 right) {
  const auto middle = [](UInt128 product) { return UInt256{HighWord(product), product << 64U}; };
  return UInt256{HighWord(left) * HighWord(right), LowWord(left) * LowWord(right)} +
         middle(HighWord(left) * LowWord(right)) + middle(LowWord(left) * HighWord(right));
}

struct Division {
  UInt256 quotient;
  UInt256 remainder;
};

Division DivideByWord(const UInt256& dividend, UInt128 divisor) {
  const UInt128 upper = ((dividend.high % divisor) << 64U) | HighWord(dividend.low);
  const UInt128 lower = ((upper % divisor) << 64U) | LowWord(dividend.low);
  return {{dividend.high / divisor, ((upper / divisor) << 64U) | (lower / divisor)}, {0, lower % divisor}};
}

Division DivideBitByBit(UInt256 dividend, const UInt256& divisor) {
  Division result;
  for (int bit = 0; bit < 256; ++bit) {
    result.remainder = result.remainder + result.remainder + UInt256{0, dividend.high >> 127U};
    result.quotient = result.quotient + result.quotient;
    dividend = dividend + dividend;
    if (result.remainder >= divisor) {
      result.remainder = result.remainder - divisor;
      result.quotient.low |= 1U;
    }
  }
  return result;
}

Division Divide(const UInt256& dividend, const UInt256& divisor) {
  if (dividend.high == 0 && divisor.high == 0) {
    const UInt128 quotient = dividend.low / divisor.low;
    return {{0, quotient}, {0, dividend.low - (quotient * divisor.low)}};
  }
  if (divisor.high == 0 && HighWord(divisor.low) == 0) return DivideByWord(dividend, divisor.low);
  return DivideBitByBit(dividend, divisor);
}

UInt256 DivideHalfUp(const UInt256& dividend, const UInt256& divisor) {
  const auto [quotient, remainder] = Divide(dividend, divisor);
  return remainder >= divisor - remainder ? quotient + UInt256{0, 1} : quotient;
}

UInt128 Magnitude(Int128 value) { return value < 0 ? -static_cast<UInt128>(value) : static_cast<UInt128>(value); }

/// The magnitude of `value` with up to 38 more digits of scale.
UInt256 MagnitudeAtScale(ScaledDecimal value, int scale) {
  return FullProduct(Magnitude(value.unscaled), kPowersOfTen[scale - value.scale]);
}

/// value * 10^digits for up to 76 digits, or nothing if that needs more than 256 bits.
std::optional<UInt256> ShiftLeft(UInt128 value, int digits) {
  const UInt256 partial = FullProduct(value, kPowersOfTen[std::min(digits, kMaxDigits)]);
  if (digits <= kMaxDigits) return partial;
  const UInt128 factor = kPowersOfTen[digits - kMaxDigits];
  UInt256 product = FullProduct(partial.low, factor);
  UInt128 carried = 0;
  if (__builtin_mul_overflow(partial.high, factor, &carried)) return std::nullopt;
  if (__builtin_add_overflow(product.high, carried, &product.high)) return std::nullopt;
  return product;
}

std::optional<Int128> WithSign(const UInt256& magnitude, bool negative, int precision) {
  if (magnitude >= UInt256{0, static_cast<UInt128>(kPowersOfTen[precision])}) return std::nullopt;
  const auto value = static_cast<Int128>(magnitude.low);
  return negative ? -value : value;
}

/// Rounds an exact result, which has at least the scale of `result`.
std::optional<Int128> RoundTo(const UInt256& magnitude, int scale, bool negative, const DataType& result) {
  if (scale == result.scale()) return WithSign(magnitude, negative, result.precision());
  const int dropped = scale - result.scale();
  const int first_step = std::min(dropped, kMaxDigits);
  const UInt256 divisor = FullProduct(kPowersOfTen[first_step], kPowersOfTen[dropped - first_step]);
  return WithSign(DivideHalfUp(magnitude, divisor), negative, result.precision());
}

bool SignsDiffer(ScaledDecimal left, ScaledDecimal right) { return (left.unscaled < 0) != (right.unscaled < 0); }

int WholeDigits(const DataType& type) { return type.precision() - type.scale(); }

DataType ResultType(int whole_digits, int scale, bool allow_precision_loss) {
  if (!allow_precision_loss || whole_digits + scale <= kMaxDigits) return BoundedDecimal(whole_digits + scale, scale);
  return DataType::Decimal(kMaxDigits, std::max(kMaxDigits - whole_digits, std::min(scale, kMinAdjustedScale)));
}

}  // namespace

DataType BoundedDecimal(int precision, int scale) {
  return DataType::Decimal(std::min(precision, kMaxDigits), std::min(scale, kMaxDigits));
}

DataType DecimalSumType(const DataType& left, const DataType& right, bool allow_precision_loss) {
  return ResultType(std::max(WholeDigits(left), WholeDigits(right)) + 1, std::max(left.scale(), right.scale()),
                    allow_precision_loss);
}

DataType DecimalProductType(const DataType& left, const DataType& right, bool allow_precision_loss) {
  return ResultType(WholeDigits(left) + WholeDigits(right) + 1, left.scale() + right.scale(), allow_precision_loss);
}

DataType DecimalQuotientType(const DataType& left, const DataType& right, bool allow_precision_loss) {
  int whole_digits = WholeDigits(left) + right.scale();
  int scale = std::max(kMinAdjustedScale, left.scale() + right.precision() + 1);
  if (!allow_precision_loss) {
    // Both parts share the excess.
    whole_digits = std::min(whole_digits, kMaxDigits);
    scale = std::min(scale, kMaxDigits);
    if (const int excess = whole_digits + scale - kMaxDigits; excess > 0) {
      scale -= (excess / 2) + 1;
      whole_digits = kMaxDigits - scale;
    }
  }
  return ResultType(whole_digits, scale, allow_precision_loss);
}

DataType DecimalRemainderType(const DataType& left, const DataType& right, bool allow_precision_loss) {
  return ResultType(std::min(WholeDigits(left), WholeDigits(right)), std::max(left.scale(), right.scale()),
                    allow_precision_loss);
}

std::optional<Int128> AddDecimals(ScaledDecimal left, ScaledDecimal right, const DataType& result) {
  const int scale = std::max({left.scale, right.scale, result.scale()});
  const UInt256 first = MagnitudeAtScale(left, scale);
  const UInt256 second = MagnitudeAtScale(right, scale);
  if (!SignsDiffer(left, right)) return RoundTo(first + second, scale, left.unscaled < 0, result);
  if (first >= second) return RoundTo(first - second, scale, left.unscaled < 0, result);
  return RoundTo(second - first, scale, right.unscaled < 0, result);
}

std::optional<Int128> MultiplyDecimals(ScaledDecimal left, ScaledDecimal right, const DataType& result) {
  return RoundTo(FullProduct(Magnitude(left.unscaled), Magnitude(right.unscaled)), left.scale + right.scale,
                 SignsDiffer(left, right), result);
}

std::optional<Int128> DivideDecimals(ScaledDecimal dividend, ScaledDecimal divisor, const DataType& result) {
  const int shift = result.scale() + divisor.scale - dividend.scale;
  // A dividend of more than 256 bits, divided by at most 128, leaves more than any decimal holds.
  const std::optional<UInt256> shifted = ShiftLeft(Magnitude(dividend.unscaled), std::max(shift, 0));
  if (!shifted) return std::nullopt;
  const UInt256 quotient = DivideHalfUp(*shifted, MagnitudeAtScale(divisor, divisor.scale + std::max(-shift, 0)));
  return WithSign(quotient, SignsDiffer(dividend, divisor), result.precision());
}

std::optional<Int128> DecimalRemainder(ScaledDecimal dividend, ScaledDecimal divisor, const DataType& result) {
  const int scale = std::max({dividend.scale, divisor.scale, result.scale()});
  const Division division = Divide(MagnitudeAtScale(dividend, scale), MagnitudeAtScale(divisor, scale));
  return RoundTo(division.remainder, scale, dividend.unscaled < 0, result);
}

std::optional<Int128> DecimalWholeQuotient(ScaledDecimal dividend, ScaledDecimal divisor) {
  const int scale = std::max(dividend.scale, divisor.scale);
  const Division division = Divide(MagnitudeAtScale(dividend, scale), MagnitudeAtScale(divisor, scale));
  return WithSign(division.quotient, SignsDiffer(dividend, divisor), kMaxDigits);
}

}  // namespace firesteel::core
