#include "functions/aggregates/arguments.h"
#include "functions/call_printers.h"
#include "functions/coercion.h"
#include "functions/misc/poisson_random.h"
#include "functions/misc/series.h"
#include "functions/misc/xorshift_random.h"

// Functions whose values depend on a row's partition and its place there.
namespace firesteel::core {
namespace {

constexpr ErrorClass kSeedNotConstant{"SEED_EXPRESSION_IS_UNFOLDABLE", "42K08", ErrorKind::kAnalysis};

uint64_t ExpectSeed(const BindRequest& request) {
  Check(!request.arguments.empty(), "the analyzer gives every random function a seed");
  const Argument& seed = request.arguments[0];
  if (!seed.type.Is(TypeId::kInt) && !seed.type.Is(TypeId::kLong) && !seed.type.Is(TypeId::kNull))
    FailArgumentType(request, 0, "INT or BIGINT");
  if (!seed.constant) Fail(kSeedNotConstant, "The seed of `{}` must be a constant.", request.name);
  const Value value = seed.constant();
  return value.is_null() ? 0 : static_cast<uint64_t>(value.AsInt64());
}

ScalarBinding BindRandom(const BindRequest& request) {
  return BindSeries(TypeId::kDouble,
                    [seed = ExpectSeed(request), gaussian = request.name == "randn"](uint32_t partition) {
                      return [gaussian, random = XorShiftRandom(seed + partition)]() mutable {
                        return gaussian ? random.NextGaussian() : random.NextUniform();
                      };
                    });
}

ScalarBinding BindPoisson(const BindRequest& request) {
  constexpr double kLargestMean = 1e6;
  const double mean = ExpectConstantValue(request, 1, TypeId::kDouble).AsDouble();
  const bool is_valid = mean >= 0 && mean <= kLargestMean;
  if (!is_valid) FailArgumentRange(request, 1, "from 0 to a million");
  return BindSeries(TypeId::kInt, [seed = ExpectSeed(request), mean](uint32_t partition) {
    return [random = PoissonRandom(mean, seed, partition)]() mutable { return random.Next(); };
  });
}

ScalarBinding BindIncreasingId(const BindRequest& /*request*/) {
  return BindSeries(TypeId::kLong, [](uint32_t partition) {
    return [next = static_cast<int64_t>(uint64_t{partition} << 33U)]() mutable { return next++; };
  });
}

ScalarBinding BindPartitionId(const BindRequest& /*request*/) {
  const auto kernel = [](const KernelInput& input) {
    return Vector::Constant(Value::Int(static_cast<int32_t>(input.position.partition)), input.rows);
  };
  return {.signature = {{}, TypeId::kInt, false}, .kernel = kernel};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back(
      {.names = {"rand", "random"},
       .summary = "rand([seed]): a random number from 0 up to 1. A seed gives Spark's numbers for each partition.",
       .example = "SELECT rand(1)",
       .result = "0.6363787615254752",
       .max_arguments = 1,
       .seeded = true,
       .print = PrintAs("rand({*})"),
       .body = ScalarFunction{.bind = BindRandom, .deterministic = false}});
  functions.push_back({.names = {"randn"},
                       .summary = "randn([seed]): a random number from the standard normal distribution.",
                       .example = "SELECT randn(1)",
                       .result = "1.6845611254444919",
                       .max_arguments = 1,
                       .seeded = true,
                       .body = ScalarFunction{.bind = BindRandom, .deterministic = false}});
  functions.push_back({.names = {"poisson"},
                       .summary = "poisson(seed, mean): a random count, as sampling with replacement draws it.",
                       .example = "SELECT poisson(1, 3)",
                       .result = "6",
                       .min_arguments = 2,
                       .body = ScalarFunction{.bind = BindPoisson, .deterministic = false}});
  functions.push_back({.names = {"monotonically_increasing_id"},
                       .summary = "A unique, increasing number: the partition times 2^33, plus the row's place in it.",
                       .example = "SELECT monotonically_increasing_id()",
                       .result = "0",
                       .body = ScalarFunction{.bind = BindIncreasingId, .deterministic = false}});
  functions.push_back(
      {.names = {"distributed_sequence_id"},
       .summary = "The row's place among all rows, from 0. It is the default index of the pandas API on Spark.",
       .example = "SELECT distributed_sequence_id()",
       .result = "0",
       .body = MacroFunction{"count(1) OVER (ORDER BY monotonically_increasing_id() ROWS UNBOUNDED PRECEDING) - 1"}});
  functions.push_back({.names = {"spark_partition_id"},
                       .summary = "The number of the row's partition.",
                       .example = "SELECT spark_partition_id()",
                       .result = "0",
                       .print = PrintUpperCase(),
                       .body = ScalarFunction{.bind = BindPartitionId, .deterministic = false}});
}

const FunctionFamily kPartitions{"Miscellaneous", Declare};

}  // namespace
}  // namespace firesteel::core
