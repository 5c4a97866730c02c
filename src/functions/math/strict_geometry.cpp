// Inverse trigonometric functions and roots, with the coefficients and the order of operations that Java specifies.
#include <algorithm>
#include <numbers>

#include "functions/math/polynomial.h"
#include "functions/math/strict_math.h"

namespace firesteel::core {
namespace {

constexpr SplitDouble kHalfPi{std::numbers::pi / 2, 6.12323399573676603587e-17};

/// (asin(x) - x) / x, from the square of an x of at most 1/2.
double ArcsineExcess(double square) {
  constexpr std::array kAbove{1.66666666666666657415e-01,  -3.25565818622400915405e-01, 2.01212532134862925881e-01,
                              -4.00555345006794114027e-02, 7.91534994289814532176e-04,  3.47933107596021167570e-05};
  constexpr std::array kBelow{1.0, -2.40339491173441421878e+00, 2.02094576023350569471e+00, -6.88283971605453293030e-01,
                              7.70381505559019352791e-02};
  return square * Polynomial(kAbove, square) / Polynomial(kBelow, square);
}

/// What Shortened() drops from the square root of `square`.
double RestOfRoot(double square, double root) {
  return (square - (Shortened(root) * Shortened(root))) / (root + Shortened(root));
}

/// x - atan(x), for a small x.
double ArctangentShortfall(double x) {
  constexpr std::array kOdd{3.33333333333329318027e-01, 1.42857142725034663711e-01, 9.09088713343650656196e-02,
                            6.66107313738753120669e-02, 4.97687799461593236017e-02, 1.62858201153657823623e-02};
  constexpr std::array kEven{-1.99999999998764832476e-01, -1.11111104054623557880e-01, -7.69187620504482999495e-02,
                             -5.83357013379057348645e-02, -3.65315727442169155270e-02};
  const double square = x * x;
  const double fourth = square * square;
  return x * ((square * Polynomial(kOdd, fourth)) + (fourth * Polynomial(kEven, fourth)));
}

/// `angle` + atan(x).
double TurnedBy(SplitDouble angle, double x) { return angle.high - ((ArctangentShortfall(x) - angle.low) - x); }

}  // namespace

double StrictAsin(double x) {
  constexpr uint32_t kNearOne = 0x3FEF3333;
  const double size = std::abs(x);
  if (std::isnan(x) || size >= 1 || size < 0x1p-27) return std::asin(x);
  if (size < 0.5) return x + (x * ArcsineExcess(x * x));
  const double square = (1 - size) * 0.5;
  const double root = std::sqrt(square);
  const double excess = ArcsineExcess(square);
  if (HighBits(x) >= kNearOne) return std::copysign(kHalfPi.high - ((2 * (root + (root * excess))) - kHalfPi.low), x);
  const double small_part = (2 * root * excess) - (kHalfPi.low - (2 * RestOfRoot(square, root)));
  return std::copysign((kHalfPi.high / 2) - (small_part - ((kHalfPi.high / 2) - (2 * Shortened(root)))), x);
}

double StrictAcos(double x) {
  if (std::isnan(x) || std::abs(x) >= 1) return std::acos(x);
  if (std::abs(x) < 0.5) return kHalfPi.high - (x - (kHalfPi.low - (x * ArcsineExcess(x * x))));
  const double square = (1 - std::abs(x)) * 0.5;
  const double root = std::sqrt(square);
  const double excess = ArcsineExcess(square) * root;
  if (x < 0) return std::numbers::pi - (2 * (root + (excess - kHalfPi.low)));
  return 2 * (Shortened(root) + (excess + RestOfRoot(square, root)));
}

double StrictAtan(double x) {
  constexpr SplitDouble kOfHalf{4.63647609000806093515e-01, 2.26987774529616870924e-17};
  constexpr SplitDouble kOfOne{kHalfPi.high / 2, kHalfPi.low / 2};
  constexpr SplitDouble kOfThreeHalves{9.82793723247329054082e-01, 1.39033110312309984516e-17};
  const double size = std::abs(x);
  if (size < 0x1p-29) return x;
  if (size < 0.4375) return x - ArctangentShortfall(x);
  if (size < 0.6875) return std::copysign(TurnedBy(kOfHalf, ((2 * size) - 1) / (2 + size)), x);
  if (size < 1.1875) return std::copysign(TurnedBy(kOfOne, (size - 1) / (size + 1)), x);
  if (size < 2.4375) return std::copysign(TurnedBy(kOfThreeHalves, (size - 1.5) / (1 + (1.5 * size))), x);
  return std::copysign(TurnedBy(kHalfPi, -1 / size), x);
}

double StrictAtan2(double y, double x) {
  const double slope = std::abs(y / x);
  const bool is_ordinary = slope > 0x1p-60 && slope < 0x1p60;
  if (!is_ordinary) return std::atan2(y, x);
  const double angle = StrictAtan(slope);
  return std::copysign(x > 0 ? angle : std::numbers::pi - (angle - (2 * kHalfPi.low)), y);
}

double StrictCbrt(double x) {
  constexpr uint32_t kExponentBias = 715094163;
  if (!std::isnormal(x)) return std::cbrt(x);
  const double size = std::abs(x);
  double root = FromHighBits((HighBits(x) / 3) + kExponentBias);
  const double s = (19.0 / 35) + (root * root / size * root);
  root *= (5.0 / 14) + ((45.0 / 28) / (s + (99.0 / 70) + ((-864.0 / 1225) / s)));
  // One step of Newton's, from a short guess that is too large.
  root = FromHighBits(HighBits(root) + 1);
  const double quotient = size / (root * root);
  return std::copysign(root + (root * ((quotient - root) / (root + root + quotient))), x);
}

double StrictHypot(double x, double y) {
  const double large = std::max(std::abs(x), std::abs(y));
  const double small = std::min(std::abs(x), std::abs(y));
  if (!std::isfinite(x) || !std::isfinite(y) || large > 0x1p500 || small < 0x1p-500) return std::hypot(x, y);
  const double gap = large - small;
  if (gap > small) {
    const double head = Shortened(large);
    return std::sqrt((head * head) + ((small * small) + ((large - head) * (large + head))));
  }
  const double doubled_head = Shortened(2 * large);
  const double head = Shortened(small);
  const double tails = (doubled_head * (small - head)) + (((2 * large) - doubled_head) * small);
  return std::sqrt((doubled_head * head) + ((gap * gap) + tails));
}

}  // namespace firesteel::core
