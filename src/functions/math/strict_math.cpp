#include "functions/math/strict_math.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

// The range reductions and coefficients are those that Java specifies. The order of operations matters too.
namespace firesteel::core {
namespace {

// Constants in two parts, of which the first times an exponent is exact.
constexpr double kLn2High = 6.93147180369123816490e-01;
constexpr double kLn2Low = 1.90821492927058770002e-10;
constexpr double kLog10Of2High = 3.01029995663611771306e-01;
constexpr double kLog10Of2Low = 3.69423907715893078616e-13;

constexpr std::array kExpTerms{1.66666666666666019037e-01, -2.77777777770155933842e-03, 6.61375632143793436117e-05,
                               -1.65339022054652515390e-06, 4.13813679705723846039e-08};
constexpr std::array kLogOddTerms{6.666666666666735130e-01, 2.857142874366239149e-01, 1.818357216161805012e-01,
                                  1.479819860511658591e-01};
constexpr std::array kLogEvenTerms{3.999999999940941908e-01, 2.222219843214978396e-01, 1.531383769920937332e-01};

template <size_t kTerms>
double Polynomial(const std::array<double, kTerms>& coefficients, double x) {
  double sum = coefficients.back();
  for (size_t term = kTerms - 1; term > 0; --term) sum = coefficients[term - 1] + (x * sum);
  return sum;
}

/// The exponent and the first 20 bits of the fraction.
uint32_t HighBits(double x) { return static_cast<uint32_t>(std::bit_cast<uint64_t>(std::abs(x)) >> 32U); }

}  // namespace

double StrictExp(double x) {
  constexpr uint32_t kHalfLn2 = 0x3FD62E42;
  constexpr uint32_t kThreeHalvesLn2 = 0x3FF0A2B2;
  if (std::isnan(x) || std::abs(x) > 750) return std::exp(x);
  if (std::abs(x) < 0x1p-28) return 1 + x;

  // x = k ln 2 + r
  double k = 0;
  if (HighBits(x) >= kThreeHalvesLn2) {
    k = std::trunc((std::numbers::log2e * x) + std::copysign(0.5, x));
  } else if (HighBits(x) > kHalfLn2) {
    k = std::copysign(1.0, x);
  }
  const double high = x - (k * kLn2High);
  const double low = k * kLn2Low;
  const double r = high - low;
  const double c = r - (r * r * Polynomial(kExpTerms, r * r));
  return std::ldexp(1 - ((low - (r * c / (2 - c))) - high), static_cast<int>(k));
}

double StrictLog(double x) {
  constexpr uint32_t kFractionMask = 0xFFFFF;
  constexpr uint32_t kSqrt2 = 0x6A09C;
  constexpr uint32_t kNearSqrt2Begin = 0x6147A;
  constexpr uint32_t kNearSqrt2End = 0x6B851;
  if (!std::isfinite(x) || x <= 0) return std::log(x);

  // x = 2^k (1 + f), with 1 + f between the square roots of 1/2 and 2.
  int exponent = 0;
  const double half_mantissa = std::frexp(x, &exponent);
  const uint32_t fraction = HighBits(half_mantissa) & kFractionMask;
  const double k = fraction >= kSqrt2 ? exponent : exponent - 1;
  const double f = (fraction >= kSqrt2 ? half_mantissa : 2 * half_mantissa) - 1;
  const auto finish = [&](double f_minus_log) { return (k * kLn2High) - (f_minus_log - f); };
  if (((fraction + 2) & kFractionMask) < 3) return finish((f * f * (0.5 - ((1.0 / 3) * f))) - (k * kLn2Low));

  const double s = f / (2 + f);
  const double z = s * s;
  const double w = z * z;
  const double series = (z * Polynomial(kLogOddTerms, w)) + (w * Polynomial(kLogEvenTerms, w));
  if (fraction < kNearSqrt2Begin || fraction > kNearSqrt2End) return finish((s * (f - series)) - (k * kLn2Low));
  const double half_square = 0.5 * f * f;
  return finish(half_square - ((s * (half_square + series)) + (k * kLn2Low)));
}

double StrictLog10(double x) {
  if (!std::isfinite(x) || x <= 0) return std::log10(x);
  const int exponent = std::ilogb(x) + (x < 1 ? 1 : 0);
  const double k = exponent;
  return ((k * kLog10Of2Low) + (std::numbers::log10e * StrictLog(std::ldexp(x, -exponent)))) + (k * kLog10Of2High);
}

}  // namespace firesteel::core
