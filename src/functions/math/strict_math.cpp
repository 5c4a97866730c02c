#include "functions/math/strict_math.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

#include "functions/math/polynomial.h"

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
constexpr std::array kPowLogTerms{5.99999999999994648725e-01, 4.28571428578550184252e-01, 3.33333329818377432918e-01,
                                  2.72728123808534006489e-01, 2.30660745775561754067e-01, 2.06975017800338417784e-01};

/// From here on, e^-x is lost beside e^x.
constexpr double kLargeHyperbolic = 22;

/// Of a positive, normal number.
SplitDouble PreciseLog2(double x) {
  constexpr uint32_t kSqrtThreeHalves = 0x3988E;
  constexpr uint32_t kSqrt3 = 0xBB67A;
  constexpr SplitDouble kLog2OfThreeHalves{5.84962487220764160156e-01, 1.35003920212974897128e-08};
  constexpr double kScale = 9.61796693925975554329e-01;  // 2 / (3 ln 2)
  constexpr SplitDouble kScaleParts{9.61796700954437255859e-01, -7.02846165095275826516e-09};

  // x = 2^n m, with m close to `centre`.
  const uint32_t fraction = HighBits(x) & 0xFFFFFU;
  const int64_t n = int64_t{HighBits(x) >> 20U} - (fraction >= kSqrt3 ? 1022 : 1023);
  const auto m = std::bit_cast<double>(std::bit_cast<int64_t>(x) - (n << 52));
  const bool is_middle = fraction > kSqrtThreeHalves && fraction < kSqrt3;
  const double centre = is_middle ? 1.5 : 1;
  const SplitDouble log_centre = is_middle ? kLog2OfThreeHalves : SplitDouble{0, 0};

  // s = (m - centre) / (m + centre)
  const double inverse = 1 / (m + centre);
  const double s = (m - centre) * inverse;
  const double s_high = Shortened(s);
  const double sum_high = FromHighBits(((HighBits(m) >> 1U) | 0x20000000U) + (is_middle ? 0xC0000U : 0x80000U));
  const double s_low = inverse * (((m - centre) - (s_high * sum_high)) - (s_high * (m - (sum_high - centre))));

  // log2(m / centre) = kScale s (3 + s^2 + rest)
  const double rest = ((s * s) * (s * s) * Polynomial(kPowLogTerms, s * s)) + (s_low * (s_high + s));
  const double series_high = Shortened(3 + (s_high * s_high) + rest);
  const double series_low = rest - ((series_high - 3) - (s_high * s_high));
  const SplitDouble product{s_high * series_high, (s_low * series_high) + (series_low * s)};
  const double product_high = Shortened(product.high + product.low);
  const double product_low = product.low - (product_high - product.high);
  const SplitDouble scaled{kScaleParts.high * product_high,
                           (kScaleParts.low * product_high) + (product_low * kScale) + log_centre.low};
  const auto whole = static_cast<double>(n);
  const double high = Shortened(scaled.high + scaled.low + log_centre.high + whole);
  return {high, scaled.low - (((high - whole) - log_centre.high) - scaled.high)};
}

/// The result must be a normal number.
double PreciseExp2(SplitDouble x) {
  constexpr SplitDouble kLn2Parts{6.93147182464599609375e-01, -1.90465429995776804525e-09};
  const double rough = Shortened(x.low + x.high);
  const int64_t whole = std::abs(rough) > 0.5 ? static_cast<int64_t>(rough + std::copysign(0.5, rough)) : 0;
  x.high -= static_cast<double>(whole);
  const double fraction = Shortened(x.low + x.high);
  const SplitDouble natural{fraction * kLn2Parts.high,
                            ((x.low - (fraction - x.high)) * std::numbers::ln2) + (fraction * kLn2Parts.low)};
  const double z = natural.high + natural.low;
  const double lost = natural.low - (z - natural.high);
  const double c = z - (z * z * Polynomial(kExpTerms, z * z));
  const double power = 1 - (((z * c / (c - 2)) - (lost + (z * lost))) - z);
  return std::bit_cast<double>(std::bit_cast<int64_t>(power) + (whole << 52));
}

/// e^x / 2 for a large x, even if e^x overflows.
double HalfExp(double x) {
  constexpr uint32_t kLargestExponent = 0x40862E42;
  if (HighBits(x) < kLargestExponent) return 0.5 * StrictExp(x);
  const double root = StrictExp(0.5 * x);
  return 0.5 * root * root;
}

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

double StrictPow(double base, double exponent) {
  if (exponent == 2) return base * base;
  // Unlike C, Java has no answer for 1 to the power of NaN or of infinity.
  if (std::abs(base) == 1 && !std::isfinite(exponent)) return std::numeric_limits<double>::quiet_NaN();
  if (exponent == -1) return 1 / base;
  if (exponent == 0.5 && base > 0) return std::sqrt(base);
  const bool is_ordinary = std::isnormal(base) && std::abs(exponent) <= 0x1p31 && exponent != 1 &&
                           (base > 0 || exponent == std::trunc(exponent));
  if (!is_ordinary) return std::pow(base, exponent);

  const SplitDouble log = PreciseLog2(std::abs(base));
  const double short_exponent = Shortened(exponent);
  const SplitDouble product{short_exponent * log.high, ((exponent - short_exponent) * log.high) + (exponent * log.low)};
  if (std::abs(product.high + product.low) > 1021) return std::pow(base, exponent);
  const bool is_negative = base < 0 && static_cast<int64_t>(exponent) % 2 != 0;
  return is_negative ? -PreciseExp2(product) : PreciseExp2(product);
}

double StrictSinh(double x) {
  const double size = std::abs(x);
  if (size < 0x1p-28) return x;
  if (size >= kLargeHyperbolic) return std::copysign(HalfExp(size), x);
  const double t = std::expm1(size);
  return std::copysign(0.5, x) * (size < 1 ? (2 * t) - (t * t / (t + 1)) : t + (t / (t + 1)));
}

double StrictCosh(double x) {
  constexpr uint32_t kHalfLn2 = 0x3FD62E43;
  const double size = std::abs(x);
  if (size >= kLargeHyperbolic) return HalfExp(size);
  if (HighBits(size) < kHalfLn2) {
    const double t = std::expm1(size);
    return 1 + (t * t / (2 * (1 + t)));
  }
  const double t = StrictExp(size);
  return (0.5 * t) + (0.5 / t);
}

}  // namespace firesteel::core
