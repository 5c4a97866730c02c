#include <cmath>
#include <optional>
#include <vector>

#include "functions/aggregates/simple_accumulator.h"
#include "functions/coercion.h"
#include "functions/decimal_arithmetic.h"
#include "functions/operators/decimal_operators.h"
#include "functions/registry.h"
#include "functions/row_error.h"

// sum() and avg(). Whole numbers are added exactly and their range is checked once, in the result.
namespace firesteel::core {
namespace {

constexpr ErrorClass kIntervalSumOverflow{"INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION", "22015",
                                          ErrorKind::kArithmetic};

constexpr int kExtraSumDigits = 10;
constexpr int kExtraAverageDigits = 4;
constexpr int kExactDoubleDigits = 15;

struct DoubleSum {
  double sum = 0;
  int64_t count = 0;

  template <typename T>
    requires std::floating_point<T> || std::same_as<T, int64_t>
  void Add(T value) {
    sum += static_cast<double>(value);
    ++count;
  }
  void Merge(const DoubleSum& later) {
    sum += later.sum;
    count += later.count;
  }
};

/// Of values of up to 64 bits, so it cannot overflow. Packed into three words.
struct [[gnu::packed, gnu::aligned(8)]] IntegerSum {
  Int128 sum = 0;
  int64_t count = 0;

  /// Has no carries, so the compiler vectorises it. A batch has fewer than 2^32 rows.
  struct OfBatch {
    int64_t high_halves = 0;
    uint64_t wrapped_sum = 0;
    int64_t small_values = 0;

    void Add(int64_t value) {
      high_halves += value >> 32U;
      wrapped_sum += static_cast<uint64_t>(value);
    }
    void Add(std::integral auto value) { small_values += value; }

    IntegerSum ToState(size_t rows) const {
      const uint64_t low_halves = wrapped_sum - (static_cast<uint64_t>(high_halves) << 32U);
      return {.sum = (Int128{high_halves} << 32U) + low_halves + small_values, .count = static_cast<int64_t>(rows)};
    }
  };

  template <typename T>
    requires std::integral<T> && (sizeof(T) <= sizeof(int64_t))
  void Add(T value) {
    sum += value;
    ++count;
  }
  void Merge(const IntegerSum& later) {
    sum += later.sum;
    count += later.count;
  }
  static bool IsExact() { return true; }
};

struct LongDecimalSum {
  Int128 sum = 0;
  int64_t count = 0;
  int64_t wraps = 0;  ///< The true sum is sum + wraps * 2^128.

  template <WholeNumber T>
    requires(sizeof(T) >= sizeof(int64_t))
  void Add(T value) {
    Merge({.sum = value, .count = 1});
  }
  void Merge(const LongDecimalSum& later) {
    if (__builtin_add_overflow(sum, later.sum, &sum)) [[unlikely]] {
      wraps += later.sum < 0 ? -1 : 1;
    }
    count += later.count;
    wraps += later.wraps;
  }
  bool IsExact() const { return wraps == 0; }
};

/// The values that a BIGINT, a decimal or an interval can take, and what becomes of a result outside them.
class ResultRange {
 public:
  ResultRange(const DataType& type, ErrorMode mode, const ErrorClass& error) : type_(type), mode_(mode), error_(error) {
    if (type.Is(TypeId::kDecimal)) {
      max_ = kPowersOfTen[type.precision()] - 1;
      min_ = -max_;
    } else {
      max_ = (Int128{1} << ((ByteWidth(type.physical()) * 8) - 1)) - 1;
      min_ = -max_ - 1;
    }
  }

  std::optional<Int128> Admit(Int128 value) const {
    if (value >= min_ && value <= max_) return value;
    if (mode_ == ErrorMode::kLegacy && type_.IsIntegral()) return static_cast<int64_t>(value);
    return Overflow();
  }

  std::optional<Int128> Overflow() const {
    if (mode_ == ErrorMode::kTry || (mode_ == ErrorMode::kLegacy && !type_.IsAnsiInterval())) return std::nullopt;
    Fail(error_, "A sum or average does not fit in {}. try_sum and try_avg give NULL instead.", type_.ToSql());
  }

 private:
  DataType type_;
  ErrorMode mode_;
  ErrorClass error_;
  Int128 min_;
  Int128 max_;
};

/// The sum of a state, or NULL if it has no rows.
class ExactSum {
 public:
  ExactSum(const DataType& input, ErrorMode mode) : range_(TypeFor(input), mode, OverflowOf(input)) {}

  static DataType TypeFor(const DataType& input) {
    if (input.Is(TypeId::kDecimal)) return BoundedDecimal(input.precision() + kExtraSumDigits, input.scale());
    return input.IsIntegral() ? TypeId::kLong : input;
  }

  template <typename State>
  std::optional<Int128> operator()(const State& state) const {
    if (state.count == 0) return std::nullopt;
    return state.IsExact() ? range_.Admit(state.sum) : range_.Overflow();
  }

 private:
  /// For decimals Spark has ARITHMETIC_OVERFLOW too, when a partial sum is what overflows. Ours are exact.
  static const ErrorClass& OverflowOf(const DataType& input) {
    if (input.Is(TypeId::kDecimal)) return kDecimalOutOfRange;
    return input.IsAnsiInterval() ? kIntervalSumOverflow : kArithmeticOverflow;
  }

  ResultRange range_;
};

/// The average of decimals or intervals, rounded half away from zero.
class ExactAverage {
 public:
  ExactAverage(const DataType& input, const DataType& result, ErrorMode mode)
      : sum_(input, mode),
        range_(result, mode, kDecimalOutOfRange),
        factor_(input.Is(TypeId::kDecimal) ? kPowersOfTen[result.scale() - input.scale()] : 1) {}

  template <typename State>
  std::optional<Int128> operator()(const State& state) const {
    const std::optional<Int128> sum = sum_(state);
    if (!sum) return std::nullopt;
    const Int128 count = state.count;
    const Int128 rest = *sum % count * factor_;
    const Int128 fraction = ((2 * rest) + (rest < 0 ? -count : count)) / (2 * count);
    Int128 average = 0;
    if (__builtin_mul_overflow(*sum / count, factor_, &average) ||
        __builtin_add_overflow(average, fraction, &average)) {
      return range_.Overflow();
    }
    return range_.Admit(average);
  }

 private:
  ExactSum sum_;
  ResultRange range_;
  Int128 factor_;
};

/// Spark averages decimals of few digits as doubles and then rounds the double's shortest text. That can fall on the
/// other side of a tie than the exact average, so we do the same.
class AverageThroughDouble {
 public:
  AverageThroughDouble(const DataType& input, const DataType& result)
      : input_unit_(static_cast<double>(kPowersOfTen[input.scale()])),
        result_unit_(static_cast<double>(kPowersOfTen[result.scale()])) {}

  std::optional<Int128> operator()(const IntegerSum& state) const {
    if (state.count == 0) return std::nullopt;
    const double average = static_cast<double>(state.sum) / static_cast<double>(state.count) / input_unit_;
    const double below = std::floor(std::abs(average) * result_unit_);
    const double tie = (below + 0.5) / result_unit_;
    const int64_t rounded = static_cast<int64_t>(below) + (std::abs(average) >= tie ? 1 : 0);
    return average < 0 ? -rounded : rounded;
  }

 private:
  double input_unit_;
  double result_unit_;
};

template <typename Finish>
AggregateBinding BindExact(const DataType& input, const DataType& result, const Finish& finish) {
  const Signature signature{.argument_types = {input}, .result_type = result};
  if (input.physical() == PhysicalType::kInt128) return BindSimpleAggregate<LongDecimalSum>(signature, finish);
  return BindSimpleAggregate<IntegerSum>(signature, finish);
}

template <typename State>
AggregateBinding BindDoubleAverage(const DataType& input) {
  return BindSimpleAggregate<State>({.argument_types = {input}, .result_type = TypeId::kDouble},
                                    [](const State& state) -> std::optional<double> {
                                      if (state.count == 0) return std::nullopt;
                                      return static_cast<double>(state.sum) / static_cast<double>(state.count);
                                    });
}

DataType ExpectSummable(const BindRequest& request) {
  const DataType& type = request.arguments[0].type;
  if (type.IsNumeric() || type.IsAnsiInterval()) return type;
  if (type.Is(TypeId::kString) || type.Is(TypeId::kNull) || type.Is(TypeId::kTimestamp)) return TypeId::kDouble;
  FailArgumentType(request, 0, "NUMERIC or INTERVAL");
}

AggregateBinding BindSum(const BindRequest& request) {
  const DataType input = ExpectSummable(request);
  if (!input.IsFloating()) return BindExact(input, ExactSum::TypeFor(input), ExactSum(input, ErrorModeOf(request)));
  return BindSimpleAggregate<DoubleSum>(
      {.argument_types = {input}, .result_type = TypeId::kDouble},
      [](const DoubleSum& state) { return state.count == 0 ? std::nullopt : std::optional(state.sum); });
}

AggregateBinding BindAverage(const BindRequest& request) {
  const DataType input = ExpectSummable(request);
  // Spark adds integers as doubles, which rounds only for BIGINTs.
  if (input.IsFloating() || input.Is(TypeId::kLong)) return BindDoubleAverage<DoubleSum>(input);
  if (input.IsIntegral()) return BindDoubleAverage<IntegerSum>(input);
  if (input.IsAnsiInterval())
    return BindExact(input, input.id(), ExactAverage(input, input.id(), ErrorModeOf(request)));

  const DataType result = BoundedDecimal(input.precision() + kExtraAverageDigits, input.scale() + kExtraAverageDigits);
  if (result.precision() > kExactDoubleDigits) {
    return BindExact(input, result, ExactAverage(input, result, ErrorModeOf(request)));
  }
  return BindSimpleAggregate<IntegerSum>({.argument_types = {input}, .result_type = result},
                                         AverageThroughDouble(input, result));
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"sum"},
                       .summary = "The sum of the numbers or intervals that are not NULL.",
                       .example = "SELECT sum(x) FROM VALUES (1), (NULL), (3) AS t(x)",
                       .result = "4",
                       .min_arguments = 1,
                       .body = AggregateFunction{BindSum}});
  functions.push_back({.names = {"try_sum"},
                       .summary = "The sum, or NULL if it overflows.",
                       .example = "SELECT try_sum(x) FROM VALUES (9223372036854775807), (1) AS t(x)",
                       .result = "NULL",
                       .min_arguments = 1,
                       .body = AggregateFunction{BindSum}});
  functions.push_back({.names = {"avg", "mean"},
                       .summary = "The average of the numbers or intervals that are not NULL.",
                       .example = "SELECT avg(x) FROM VALUES (1), (NULL), (2) AS t(x)",
                       .result = "1.5",
                       .min_arguments = 1,
                       .body = AggregateFunction{BindAverage}});
  functions.push_back({.names = {"try_avg"},
                       .summary = "The average, or NULL if it or the sum overflows.",
                       .example = "SELECT try_avg(x) FROM VALUES (1), (2) AS t(x)",
                       .result = "1.5",
                       .min_arguments = 1,
                       .body = AggregateFunction{BindAverage}});
}

const FunctionFamily kSums{"Aggregate", Declare};

}  // namespace
}  // namespace firesteel::core
