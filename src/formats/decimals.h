#pragma once

#include <cstdint>
#include <expected>
#include <optional>
#include <string_view>

#include "base/int128.h"
#include "formats/numbers.h"

// Decimals, as unscaled integers.
namespace firesteel::core {

constexpr bool FitsPrecision(Int128 unscaled, int precision) {
  return unscaled < kPowersOfTen[precision] && unscaled > -kPowersOfTen[precision];
}

/// The quotient, with halves rounded away from zero. `divisor` is positive.
template <typename T>
constexpr T DivideHalfUp(T dividend, T divisor) {
  const T quotient = dividend / divisor;
  const T remainder = dividend % divisor;
  if (remainder >= 0) return remainder >= divisor - remainder ? quotient + 1 : quotient;
  return -remainder >= divisor + remainder ? quotient - 1 : quotient;
}

/// Moves a value from `from_scale` to `scale`, rounding half up. Nothing if it needs more than `precision` digits.
/// The scales may be any numbers.
std::optional<Int128> Rescale(Int128 unscaled, int from_scale, int precision, int scale);

enum class DecimalFault : uint8_t { kMalformed, kOutOfRange };

/// Reads "-12.5", ".5", "5." or "1.2e3", with nothing around it, rounding half up.
std::expected<Int128, DecimalFault> ParseDecimal(std::string_view text, int precision, int scale);

struct DecimalLiteral {
  Int128 unscaled = 0;
  int precision = 1;
  int scale = 0;
};

/// The same text at the precision and scale that it is written with: "0.050" is DECIMAL(3,3), "1e2" DECIMAL(3,0).
/// kOutOfRange if that takes more than 38 digits.
std::expected<DecimalLiteral, DecimalFault> ParseDecimalLiteral(std::string_view text);

/// The digits that Java prints for `value`, rounded half up. Nothing if it is not finite or does not fit.
std::optional<Int128> DoubleToDecimal(double value, int precision, int scale);

/// The nearest double or float.
double DecimalToDouble(Int128 unscaled, int scale);
float DecimalToFloat(Int128 unscaled, int scale);

/// Without an exponent, and with every digit of the scale: "0.00000010".
char* WriteDecimal(Int128 unscaled, int scale, char* out);

/// As Java's BigDecimal.toString, which gives values below 0.000001 an exponent: "1.0E-7".
char* WriteJavaDecimal(Int128 unscaled, int scale, char* out);

}  // namespace firesteel::core
