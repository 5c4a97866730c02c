#include <cmath>
#include <optional>
#include <vector>

#include "functions/aggregates/simple_accumulator.h"
#include "functions/coercion.h"
#include "functions/operators/number_operators.h"
#include "functions/registry.h"

// Moments by the one-pass formulas of Welford, Chan and Meng. Operations are in the order that gives Spark's last
// digit.
namespace firesteel::core {
namespace {

/// Sums of the second and, if kHigher, the third and fourth powers of the distances from the mean.
template <bool kHigher>
struct Moments {
  double n = 0;
  double mean = 0;
  double m2 = 0;
  double m3 = 0;
  double m4 = 0;

  void Add(std::same_as<double> auto value) {
    n += 1;
    const double delta = value - mean;
    const double step = delta / n;
    mean += step;
    m2 += delta * (delta - step);
    if constexpr (kHigher) {
      const double delta2 = delta * delta;
      const double step2 = step * step;
      m3 = m3 - (3 * step * m2) + (delta * (delta2 - step2));
      m4 = m4 - (4 * step * m3) - (6 * step2 * m2) + (delta * ((delta * delta2) - (step * step2)));
    }
  }

  void Merge(const Moments& later) {
    if (later.n == 0) return;
    const double n1 = n;
    const double n2 = later.n;
    n = n1 + n2;
    const double delta = later.mean - mean;
    const double step = delta / n;
    if constexpr (kHigher) {
      m4 = m4 + later.m4 + (step * step * step * delta * n1 * n2 * ((n1 * n1) - (n1 * n2) + (n2 * n2))) +
           (6 * step * step * ((n1 * n1 * later.m2) + (n2 * n2 * m2))) + (4 * step * ((n1 * later.m3) - (n2 * m3)));
      m3 = m3 + later.m3 + (step * step * delta * n1 * n2 * (n1 - n2)) + (3 * step * ((n1 * later.m2) - (n2 * m2)));
    }
    m2 = m2 + later.m2 + (delta * step * n1 * n2);
    mean += step * n2;
  }
};

using Spread = Moments<false>;
using Shape = Moments<true>;

/// Sums of the products of the distances of two variables from their means.
struct CoMoments {
  double n = 0;
  double x_mean = 0;
  double y_mean = 0;
  double xy = 0;
  double xx = 0;
  double yy = 0;

  void Add(double x, double y) {
    n += 1;
    const double dx = x - x_mean;
    const double dy = y - y_mean;
    x_mean += dx / n;
    y_mean += dy / n;
    xy += dx * (y - y_mean);
    xx += dx * (x - x_mean);
    yy += dy * (y - y_mean);
  }

  void Merge(const CoMoments& later) {
    if (later.n == 0) return;
    const double n1 = n;
    const double n2 = later.n;
    n = n1 + n2;
    const double dx = later.x_mean - x_mean;
    const double dy = later.y_mean - y_mean;
    const double x_step = dx / n;
    const double y_step = dy / n;
    x_mean += x_step * n2;
    y_mean += y_step * n2;
    xy = xy + later.xy + (dx * y_step * n1 * n2);
    xx = xx + later.xx + (dx * x_step * n1 * n2);
    yy = yy + later.yy + (dy * y_step * n1 * n2);
  }
};

using Statistic = std::optional<double>;

Statistic PerDegreeOfFreedom(double sum, double degrees) {
  return degrees > 0 ? Statistic(sum / degrees) : std::nullopt;
}
Statistic Root(Statistic square) { return square ? Statistic(std::sqrt(*square)) : std::nullopt; }

Statistic PopulationVariance(const Spread& spread) { return PerDegreeOfFreedom(spread.m2, spread.n); }
Statistic SampleVariance(const Spread& spread) { return PerDegreeOfFreedom(spread.m2, spread.n - 1); }
Statistic PopulationDeviation(const Spread& spread) { return Root(PopulationVariance(spread)); }
Statistic SampleDeviation(const Spread& spread) { return Root(SampleVariance(spread)); }
Statistic PopulationCovariance(const CoMoments& moments) { return PerDegreeOfFreedom(moments.xy, moments.n); }
Statistic SampleCovariance(const CoMoments& moments) { return PerDegreeOfFreedom(moments.xy, moments.n - 1); }

Statistic Skewness(const Shape& shape) {
  if (shape.m2 == 0) return std::nullopt;
  return std::sqrt(shape.n) * shape.m3 / std::sqrt(shape.m2 * shape.m2 * shape.m2);
}

Statistic Kurtosis(const Shape& shape) {
  if (shape.m2 == 0) return std::nullopt;
  return (shape.n * shape.m4 / (shape.m2 * shape.m2)) - 3;
}

Statistic Correlation(const CoMoments& moments, ErrorMode mode) {
  if (moments.n < 2) return std::nullopt;
  const double spread = std::sqrt(moments.xx * moments.yy);
  if (spread != 0) return moments.xy / spread;
  if (mode != ErrorMode::kAnsi) return std::nullopt;
  Fail(kDivisionByZero.error_class,
       "corr divides by zero when an argument has only one value. With ANSI mode off it gives NULL.");
}

// The regression functions take y, then x. So the moments' x is their y.

Statistic IfAny(const CoMoments& moments, double value) { return moments.n > 0 ? Statistic(value) : std::nullopt; }
Statistic SquaresOfX(const CoMoments& moments) { return IfAny(moments, moments.yy); }
Statistic SquaresOfY(const CoMoments& moments) { return IfAny(moments, moments.xx); }
Statistic Products(const CoMoments& moments) { return IfAny(moments, moments.xy); }
Statistic Slope(const CoMoments& moments) {
  return moments.yy == 0 ? std::nullopt : Statistic(moments.xy / moments.yy);
}

Statistic Intercept(const CoMoments& moments) {
  return Slope(moments).transform([&](double slope) { return moments.x_mean - (slope * moments.y_mean); });
}

Statistic Determination(const CoMoments& moments) {
  if (moments.yy == 0) return std::nullopt;
  const double correlation = moments.xx == 0 ? 1 : moments.xy / std::sqrt(moments.xx * moments.yy);
  return correlation * correlation;
}

struct Product {
  bool has_rows = false;
  double value = 1;

  void Add(std::same_as<double> auto factor) { Merge({true, factor}); }
  void Merge(const Product& later) {
    has_rows = has_rows || later.has_rows;
    value *= later.value;
  }
};

Statistic ProductOf(const Product& product) { return product.has_rows ? Statistic(product.value) : std::nullopt; }

Signature DoublesToDouble(const BindRequest& request) {
  Signature signature{.result_type = TypeId::kDouble};
  for (size_t index = 0; index < request.arguments.size(); ++index) {
    signature.argument_types.push_back(ExpectType(request, index, DataType(TypeId::kDouble)));
  }
  return signature;
}

template <typename State>
AggregateFunction AggregateOf(Statistic (*finish)(const State&)) {
  return {
      [finish](const BindRequest& request) { return BindSimpleAggregate<State>(DoublesToDouble(request), finish); }};
}

AggregateBinding BindCorrelation(const BindRequest& request) {
  return BindSimpleAggregate<CoMoments>(
      DoublesToDouble(request), [mode = request.mode](const CoMoments& moments) { return Correlation(moments, mode); });
}

void DeclareMoments(std::vector<Function>& functions) {
  functions.push_back({.names = {"product"},
                       .summary = "The product of the values, as a DOUBLE.",
                       .example = "SELECT product(x) FROM VALUES (2), (3), (5) AS t(x)",
                       .result = "30.0",
                       .min_arguments = 1,
                       .body = AggregateOf(ProductOf)});
  functions.push_back({.names = {"var_samp", "variance"},
                       .summary = "The variance of a sample.",
                       .example = "SELECT var_samp(x) FROM VALUES (1), (3), (5) AS t(x)",
                       .result = "4.0",
                       .min_arguments = 1,
                       .body = AggregateOf(SampleVariance)});
  functions.push_back({.names = {"var_pop"},
                       .summary = "The variance of a whole population.",
                       .example = "SELECT var_pop(x) FROM VALUES (1), (5) AS t(x)",
                       .result = "4.0",
                       .min_arguments = 1,
                       .body = AggregateOf(PopulationVariance)});
  functions.push_back({.names = {"stddev_samp", "stddev", "std"},
                       .summary = "The standard deviation of a sample.",
                       .example = "SELECT stddev_samp(x) FROM VALUES (1), (3), (5) AS t(x)",
                       .result = "2.0",
                       .min_arguments = 1,
                       .body = AggregateOf(SampleDeviation)});
  functions.push_back({.names = {"stddev_pop"},
                       .summary = "The standard deviation of a whole population.",
                       .example = "SELECT stddev_pop(x) FROM VALUES (1), (5) AS t(x)",
                       .result = "2.0",
                       .min_arguments = 1,
                       .body = AggregateOf(PopulationDeviation)});
  functions.push_back({.names = {"skewness"},
                       .summary = "How lopsided the values are: positive when the longer tail is the upper one.",
                       .example = "SELECT skewness(x) FROM VALUES (1), (3), (5) AS t(x)",
                       .result = "0.0",
                       .min_arguments = 1,
                       .body = AggregateOf(Skewness)});
  functions.push_back({.names = {"kurtosis"},
                       .summary = "How much heavier the tails are than those of a normal distribution.",
                       .example = "SELECT kurtosis(x) FROM VALUES (1), (3), (5) AS t(x)",
                       .result = "-1.5",
                       .min_arguments = 1,
                       .body = AggregateOf(Kurtosis)});
}

void DeclareCoMoments(std::vector<Function>& functions) {
  functions.push_back({.names = {"covar_samp"},
                       .summary = "The covariance of a sample of pairs.",
                       .example = "SELECT covar_samp(x, y) FROM VALUES (1, 2), (3, 6) AS t(x, y)",
                       .result = "4.0",
                       .min_arguments = 2,
                       .body = AggregateOf(SampleCovariance)});
  functions.push_back({.names = {"covar_pop"},
                       .summary = "The covariance of a whole population of pairs.",
                       .example = "SELECT covar_pop(x, y) FROM VALUES (1, 2), (3, 6) AS t(x, y)",
                       .result = "2.0",
                       .min_arguments = 2,
                       .body = AggregateOf(PopulationCovariance)});
  functions.push_back({.names = {"corr"},
                       .summary = "Pearson's correlation coefficient.",
                       .example = "SELECT corr(x, y) FROM VALUES (1, 6), (3, 2) AS t(x, y)",
                       .result = "-1.0",
                       .min_arguments = 2,
                       .body = AggregateFunction{BindCorrelation}});
}

void DeclareRegression(std::vector<Function>& functions) {
  functions.push_back({.names = {"regr_slope"},
                       .summary = "regr_slope(y, x): the slope of the least-squares line.",
                       .example = "SELECT regr_slope(y, x) FROM VALUES (3, 1), (7, 3) AS t(y, x)",
                       .result = "2.0",
                       .min_arguments = 2,
                       .body = AggregateOf(Slope)});
  functions.push_back({.names = {"regr_intercept"},
                       .summary = "regr_intercept(y, x): the y of the least-squares line where x is 0.",
                       .example = "SELECT regr_intercept(y, x) FROM VALUES (3, 1), (7, 3) AS t(y, x)",
                       .result = "1.0",
                       .min_arguments = 2,
                       .body = AggregateOf(Intercept)});
  functions.push_back({.names = {"regr_r2"},
                       .summary = "regr_r2(y, x): the share of the variance of y that the least-squares line explains.",
                       .example = "SELECT regr_r2(y, x) FROM VALUES (3, 1), (7, 3) AS t(y, x)",
                       .result = "1.0",
                       .min_arguments = 2,
                       .body = AggregateOf(Determination)});
  functions.push_back({.names = {"regr_sxx"},
                       .summary = "regr_sxx(y, x): the sum of the squared distances of x from its mean.",
                       .example = "SELECT regr_sxx(y, x) FROM VALUES (3, 1), (7, 3) AS t(y, x)",
                       .result = "2.0",
                       .min_arguments = 2,
                       .body = AggregateOf(SquaresOfX)});
  functions.push_back({.names = {"regr_syy"},
                       .summary = "regr_syy(y, x): the sum of the squared distances of y from its mean.",
                       .example = "SELECT regr_syy(y, x) FROM VALUES (3, 1), (7, 3) AS t(y, x)",
                       .result = "8.0",
                       .min_arguments = 2,
                       .body = AggregateOf(SquaresOfY)});
  functions.push_back({.names = {"regr_sxy"},
                       .summary = "regr_sxy(y, x): the sum of the products of the distances from the means.",
                       .example = "SELECT regr_sxy(y, x) FROM VALUES (3, 1), (7, 3) AS t(y, x)",
                       .result = "4.0",
                       .min_arguments = 2,
                       .body = AggregateOf(Products)});
}

const FunctionFamily kRegression{"Aggregate", DeclareRegression};
const FunctionFamily kMoments{"Aggregate", DeclareMoments};
const FunctionFamily kCoMoments{"Aggregate", DeclareCoMoments};

}  // namespace
}  // namespace firesteel::core
