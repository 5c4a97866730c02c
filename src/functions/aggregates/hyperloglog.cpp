// HyperLogLog++ with Spark's hash and corrections, so that the estimates are Spark's.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "functions/aggregates/byte_states.h"
#include "functions/aggregates/hyperloglog_bias.h"
#include "functions/call_printers.h"
#include "functions/registry.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kImpossibleDeviation{"FAILED_FUNCTION_CALL", "38000", ErrorKind::kAnalysis};

constexpr unsigned kLeastPrecision = 4;
constexpr unsigned kMostPrecision = 26;

/// For each precision from the least, the count up to which counting the empty registers is more exact.
constexpr auto kLinearCountingLimits =
    std::to_array<double>({10, 20, 40, 80, 220, 400, 900, 1800, 3100, 6500, 15500, 20000, 50000, 120000, 350000});

/// The mean error of the six measurements nearest to `estimate`.
double Bias(double estimate, unsigned precision) {
  constexpr size_t kNeighbours = 6;
  std::span<const BiasSample> samples = BiasSamples(precision);
  const auto distance = [&](size_t index) { return std::abs(samples[index].estimate - estimate); };
  const auto above =
      static_cast<size_t>(std::ranges::lower_bound(samples, estimate, {}, &BiasSample::estimate) - samples.begin());
  size_t low = above + 1 > kNeighbours ? above + 1 - kNeighbours : 0;
  size_t high = std::min(low + kNeighbours, samples.size());
  for (; high < samples.size() && distance(high) < distance(low); ++high) ++low;
  double sum = 0;
  for (const BiasSample& sample : samples.subspan(low, high - low)) sum += sample.estimate - sample.count;
  return sum / static_cast<double>(high - low);
}

int64_t Estimate(std::span<const uint8_t> registers, unsigned precision) {
  constexpr auto kSmallAlphas = std::to_array({0.673, 0.697, 0.709});
  const auto size = static_cast<double>(registers.size());
  const unsigned level = precision - kLeastPrecision;
  const double alpha = level < kSmallAlphas.size() ? kSmallAlphas.at(level) : 0.7213 / (1 + (1.079 / size));
  double inverse_sum = 0;
  for (const uint8_t rank : registers) inverse_sum += 1 / static_cast<double>(uint64_t{1} << rank);
  const double raw = alpha * size * size / inverse_sum;

  const bool is_measured = level < kLinearCountingLimits.size();
  if (const auto empty = static_cast<double>(std::ranges::count(registers, 0)); empty > 0) {
    const double linear = size * std::log(size / empty);
    if ((is_measured && linear <= kLinearCountingLimits.at(level)) || raw <= 2.5 * size) return std::llround(linear);
  }
  return std::llround(is_measured && raw < 5 * size ? raw - Bias(raw, precision) : raw);
}

struct Larger {
  uint8_t operator()(uint8_t left, uint8_t right) const { return std::max(left, right); }
};

class DistinctEstimator final : public ByteStates<Larger> {
 public:
  DistinctEstimator(unsigned precision, Kernel hash)
      : ByteStates(size_t{1} << precision, 0), precision_(precision), hash_(std::move(hash)) {}

  void Update(std::span<const uint32_t> groups, std::span<const Vector> arguments) override {
    const NonNullRows rows(groups, arguments.first(1));
    const Vector hashes = hash_({.arguments = rows.arguments(), .rows = rows.size()}).Flatten();
    for (size_t row = 0; row < rows.size(); ++row) {
      const auto hash = static_cast<uint64_t>(hashes.values<int64_t>()[row]);
      const int rank = std::countl_zero((hash << precision_) | (uint64_t{1} << (precision_ - 1))) + 1;
      uint8_t& highest = StateOf(rows.groups()[row])[hash >> (64 - precision_)];
      highest = std::max(highest, static_cast<uint8_t>(rank));
    }
  }

  Vector Results(size_t first, size_t count) const override {
    BudgetVector<int64_t> estimates(count);
    for (size_t i = 0; i < count; ++i) estimates[i] = Estimate(BytesOfGroup(first + i), precision_);
    return Vector::Flat(TypeId::kLong, count, Buffer::Adopt(std::move(estimates)));
  }

 private:
  unsigned precision_;
  Kernel hash_;
};

AggregateBinding BindDistinctEstimate(const BindRequest& request) {
  const double deviation = ExpectConstantValue(request, 1, TypeId::kDouble).AsDouble();
  const double precision = std::ceil(2 * std::log(1.106 / deviation) / std::log(2.0));
  const bool is_valid = precision >= kLeastPrecision && precision <= kMostPrecision;
  if (!is_valid) Fail(kImpossibleDeviation, "The relative deviation must be from 0.00014 to 0.39, not {}.", deviation);
  const Kernel hash = GetFunction<ScalarFunction>("xxhash64")
                          .bind({.name = "collation_aware_xxhash64",
                                 .arguments = request.arguments.first(1),
                                 .mode = request.mode,
                                 .settings = request.settings})
                          .kernel;
  return {
      .signature = {.result_type = TypeId::kLong, .nullable = false},
      .state_type = TypeId::kBinary,
      .new_accumulator = [=] { return std::make_unique<DistinctEstimator>(static_cast<unsigned>(precision), hash); }};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"approx_count_distinct"},
                       .summary = "An estimate of the number of distinct values, found in little memory. The second "
                                  "argument is its relative standard deviation.",
                       .example = "SELECT approx_count_distinct(x) FROM VALUES (1), (1), (2) AS t(x)",
                       .result = "2",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .defaults = {"0.05D"},
                       .print = PrintAs("approx_count_distinct({0})"),
                       .body = AggregateFunction{BindDistinctEstimate}});
}

const FunctionFamily kHyperLogLog{"Aggregate", Declare};

}  // namespace
}  // namespace firesteel::core
