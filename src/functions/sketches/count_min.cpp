// Count-min sketches in the format of Spark's own CountMinSketch class.
#include <bit>
#include <cmath>
#include <limits>

#include "functions/aggregates/arguments.h"
#include "functions/misc/java_random.h"
#include "functions/misc/murmur3.h"
#include "functions/registry.h"
#include "functions/sketches/sketch.h"

namespace firesteel::core {
namespace {

constexpr SketchFormat kFormat{kInternalError, "count_min_sketch"};
constexpr int32_t kFormatVersion = 1;
constexpr int32_t kPrime = std::numeric_limits<int32_t>::max();
constexpr size_t kMostCounters = size_t{1} << 27U;

struct Shape {
  int32_t width;
  std::vector<uint64_t> multipliers;  ///< One for each row of counters.
  bool takes_numbers;
};

class CountMin final : public Sketch {
 public:
  explicit CountMin(std::shared_ptr<const Shape> shape)
      : shape_(std::move(shape)), counters_(shape_->multipliers.size() * static_cast<size_t>(shape_->width), 0) {}

  void Add(std::string_view item) override {
    ++total_;
    if (shape_->takes_numbers) {
      AddNumber(NumberAt<uint64_t>(item, 0));
    } else {
      AddBytes(item);
    }
  }

  void Merge(std::string_view state) override {
    total_ += std::byteswap(NumberAt<uint64_t>(state, sizeof(kFormatVersion)));
    size_t offset = state.size() - (counters_.size() * sizeof(uint64_t));
    for (uint64_t& counter : counters_) {
      counter += std::byteswap(NumberAt<uint64_t>(state, offset));
      offset += sizeof(uint64_t);
    }
  }

  SketchBytes State() const override {
    SketchBytes bytes;
    const auto put = [&](auto number) {
      number = std::byteswap(number);
      const std::string_view big_endian = BytesOf(number);
      bytes.insert(bytes.end(), big_endian.begin(), big_endian.end());
    };
    put(kFormatVersion);
    put(total_);
    put(static_cast<int32_t>(shape_->multipliers.size()));
    put(shape_->width);
    for (const uint64_t multiplier : shape_->multipliers) put(multiplier);
    for (const uint64_t counter : counters_) put(counter);
    return bytes;
  }

 private:
  void Count(size_t row, int32_t hash) {
    ++counters_[(row * static_cast<size_t>(shape_->width)) + static_cast<size_t>(std::abs(hash % shape_->width))];
  }

  void AddNumber(uint64_t number) {
    for (size_t row = 0; row < shape_->multipliers.size(); ++row) {
      const uint64_t product = shape_->multipliers[row] * number;
      Count(row, static_cast<int32_t>((product + (product >> 32U)) & uint64_t{kPrime}));
    }
  }

  void AddBytes(std::string_view bytes) {
    const uint32_t first = SparkMurmur3(bytes, 0);
    const uint32_t step = SparkMurmur3(bytes, first);
    for (size_t row = 0; row < shape_->multipliers.size(); ++row)
      Count(row, static_cast<int32_t>(first + (row * step)));
  }

  std::shared_ptr<const Shape> shape_;
  uint64_t total_ = 0;
  BudgetVector<uint64_t> counters_;
};

AggregateBinding BindCountMin(const BindRequest& request) {
  using enum TypeId;
  const DataType type = ExpectExactType(request, 0, {kLong, kInt, kShort, kByte, kString, kBinary});
  const double error = ExpectConstantValue(request, 1, ExpectExactType(request, 1, {kDouble})).AsDouble();
  const double confidence = ExpectConstantValue(request, 2, ExpectExactType(request, 2, {kDouble})).AsDouble();
  const int64_t seed = ExpectConstantValue(request, 3, ExpectExactType(request, 3, {kInt, kLong})).AsInt64();
  if (!std::isfinite(error) || error <= 0) FailArgumentRange(request, 1, "positive");
  if (std::isnan(confidence) || confidence <= 0 || confidence >= 1) FailArgumentRange(request, 2, "between 0 and 1");

  const double width = std::ceil(2 / error);
  const double depth = std::ceil(-std::log1p(-confidence) / std::log(2.0));
  if (width * depth > static_cast<double>(kMostCounters)) {
    FailArgumentRange(request, 1, Format("so large that {} counters are enough", kMostCounters));
  }
  auto shape = std::make_shared<Shape>(static_cast<int32_t>(width), std::vector<uint64_t>(static_cast<size_t>(depth)),
                                       type.IsIntegral());
  JavaRandom random(static_cast<uint64_t>(int64_t{static_cast<int32_t>(seed)}));
  for (uint64_t& multiplier : shape->multipliers) multiplier = random.NextBelowIntMax();
  return BindSketchAggregate(request, type.IsIntegral() ? kLong : type.id(), kFormat,
                             [shape] { return std::make_unique<CountMin>(shape); });
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"count_min_sketch"},
                       .summary = "An aggregate: a count-min sketch of how often each value occurs, with this relative "
                                  "error, confidence and seed.",
                       .example = "SELECT length(count_min_sketch(id, 0.1D, 0.75D, 7)) FROM range(9)",
                       .result = "356",
                       .min_arguments = 4,
                       .parameters = {"column", "epsilon", "confidence", "seed"},
                       .body = AggregateFunction{BindCountMin}});
}

const FunctionFamily kCountMin{"Sketches", Declare};

}  // namespace
}  // namespace firesteel::core
