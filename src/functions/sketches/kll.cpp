// KLL sketches of quantiles. Each function exists for BIGINT, FLOAT and DOUBLE values.
#include <algorithm>
#include <cmath>
#include <deque>
#include <kll_sketch.hpp>
#include <optional>
#include <string>

#include "formats/numbers.h"
#include "functions/aggregates/arguments.h"
#include "functions/coercion.h"
#include "functions/nested_rows.h"
#include "functions/registry.h"
#include "functions/sketches/sketch.h"

namespace firesteel::core {
namespace {

template <typename T>
using Kll = datasketches::kll_sketch<T, std::less<T>, SketchAllocator<T>>;

constexpr SketchFormat kFormat{{"KLL_INVALID_INPUT_SKETCH_BUFFER", "22000", ErrorKind::kRuntime}, "kll_sketch_agg_*"};
constexpr ErrorClass kRankOutOfRange{"KLL_SKETCH_INVALID_QUANTILE_RANGE", "22003", ErrorKind::kRuntime};

constexpr uint16_t kLeastK = 8;
constexpr uint16_t kDefaultK = 200;
constexpr unsigned kLeastLevelCapacity = 8;
constexpr unsigned kMostLevels = 60;

/// What the bytes of a sketch say before its values, checked. An item on level i stands for 2^i values.
class Header {
 public:
  Header(std::string_view bytes, size_t width) : k(NumberAt<uint16_t>(bytes, kKAt)), min_k(k), capacity(k) {
    const auto flags = NumberAt<uint8_t>(bytes, kFlagsAt);
    ExpectWellFormed(k >= kLeastK);
    is_sorted = (flags & kSortedFlag) != 0;
    if ((flags & kEmptyFlag) != 0) return;
    if ((flags & kSingleValueFlag) != 0) {
      retained = 1;
      size = values_at + width;
    } else {
      ReadLevels(bytes);
      size = values_at + ((retained + 2) * width);  // The least and the greatest value come first.
    }
    ExpectWellFormed(size <= bytes.size());
  }

  static constexpr size_t kLevelsAt = 20;

  uint16_t k;
  uint16_t min_k;
  size_t capacity;
  unsigned levels = 1;
  size_t retained = 0;
  bool is_sorted = false;
  size_t values_at = 8;
  size_t size = values_at;

 private:
  static constexpr size_t kFlagsAt = 3;
  static constexpr size_t kKAt = 4;
  static constexpr size_t kCountAt = 8;
  static constexpr size_t kMinKAt = 16;
  static constexpr size_t kLevelCountAt = 18;
  static constexpr uint8_t kEmptyFlag = 1;
  static constexpr uint8_t kSortedFlag = 2;
  static constexpr uint8_t kSingleValueFlag = 4;

  void ReadLevels(std::string_view bytes) {
    min_k = NumberAt<uint16_t>(bytes, kMinKAt);
    levels = NumberAt<uint8_t>(bytes, kLevelCountAt);
    ExpectWellFormed(min_k >= kLeastK && min_k <= k && levels >= 1 && levels <= kMostLevels);
    capacity = datasketches::kll_helper::compute_total_capacity(k, kLeastLevelCapacity, static_cast<uint8_t>(levels));
    size_t end = capacity;
    UInt128 count = 0;
    for (unsigned level = levels; level-- > 0;) {
      const size_t begin = NumberAt<uint32_t>(bytes, kLevelsAt + (level * sizeof(uint32_t)));
      ExpectWellFormed(begin <= end && begin < capacity);
      count += UInt128{end - begin} << level;
      end = begin;
    }
    ExpectWellFormed(count == NumberAt<uint64_t>(bytes, kCountAt) && count < UInt128{1} << kMostLevels);
    retained = capacity - end;
    values_at = kLevelsAt + (levels * sizeof(uint32_t));
  }
};

template <typename T>
Kll<T> ReadKll(std::string_view bytes) {
  const Header header(bytes, sizeof(T));
  if constexpr (std::is_floating_point_v<T>) {
    for (size_t at = header.values_at; at < header.size; at += sizeof(T)) {
      ExpectWellFormed(!std::isnan(NumberAt<T>(bytes, at)));
    }
  }
  return Kll<T>::deserialize(bytes.data(), header.size);
}

/// Without a `k` it takes that of its first sketch, and has no state before that.
template <typename T>
class KllSketch final : public Sketch {
 public:
  KllSketch(std::optional<uint16_t> k, bool takes_sketches) : takes_sketches_(takes_sketches) {
    if (k) sketch_.emplace(*k);
  }

  void Add(std::string_view item) override {
    if (takes_sketches_) {
      AddSketch(item);
    } else {
      sketch_->update(NumberAt<T>(item, 0));
    }
  }
  void Merge(std::string_view state) override {
    if (!state.empty()) AddSketch(state);
  }
  SketchBytes State() const override { return sketch_ ? sketch_->serialize() : SketchBytes(); }
  SketchBytes Result() const override { return sketch_ ? State() : Kll<T>(kDefaultK).serialize(); }

 private:
  void AddSketch(std::string_view bytes) {
    const Kll<T> other = ReadKll<T>(bytes);
    if (!sketch_) sketch_.emplace(other.get_k());
    sketch_->merge(other);
  }

  bool takes_sketches_;
  std::optional<Kll<T>> sketch_;
};

std::optional<uint16_t> GivenK(const BindRequest& request) {
  if (request.arguments.size() < 2) return std::nullopt;
  const int64_t k = ExpectConstantValue(request, 1, ExpectExactType(request, 1, {TypeId::kInt})).AsInt64();
  if (k < kLeastK || k > UINT16_MAX) {
    Fail(kTypeCheckFailure, "The size of a KLL sketch must be from {} to {}, not {}.", kLeastK, UINT16_MAX, k);
  }
  return static_cast<uint16_t>(k);
}

template <typename T>
constexpr TypeId kValueType = row_adapter::DefaultType<T>();

template <typename T>
AggregateBinding BindSketchOfValues(const BindRequest& request) {
  using enum TypeId;
  if constexpr (std::is_integral_v<T>) {
    ExpectExactType(request, 0, {kLong, kInt, kShort, kByte});
  } else if constexpr (std::is_same_v<T, float>) {
    ExpectExactType(request, 0, {kFloat});
  } else {
    ExpectExactType(request, 0, {kDouble, kFloat});
  }
  return BindSketchAggregate(request, kValueType<T>, kFormat, [k = GivenK(request).value_or(kDefaultK)] {
    return std::make_unique<KllSketch<T>>(k, false);
  });
}

template <typename T>
AggregateBinding BindMergeOfRows(const BindRequest& request) {
  const DataType type = ExpectExactType(request, 0, {TypeId::kBinary});
  return BindSketchAggregate(request, type, kFormat,
                             [k = GivenK(request)] { return std::make_unique<KllSketch<T>>(k, true); });
}

template <typename T>
int64_t CountValues(std::string_view bytes) {
  return kFormat.Reading([&] { return static_cast<int64_t>(ReadKll<T>(bytes).get_n()); });
}

template <typename T>
std::string_view MergeTwo(std::string_view left, std::string_view right, StringWriter& writer) {
  kFormat.Reading([&] {
    Kll<T> both = ReadKll<T>(left);
    both.merge(ReadKll<T>(right));
    writer.Append(ViewOf(both.serialize()));
  });
  return writer.view();
}

template <typename T>
std::string ValueText(T value) {
  if constexpr (std::is_integral_v<T>) {
    return Written(WriteInteger, value);
  } else if constexpr (std::is_same_v<T, float>) {
    return Written(WriteFloat, value);
  } else {
    return Written(WriteDouble, value);
  }
}

/// In the layout of the library for Java.
template <typename T>
std::string_view Summarize(std::string_view bytes, StringWriter& writer) {
  const Kll<T> sketch = kFormat.Reading([&] { return ReadKll<T>(bytes); });
  const Header header(bytes, sizeof(T));
  const auto line = [&](std::string_view label, const auto& value) {
    writer.Append(Format("   {:23}: {}\n", label, value));
  };
  const std::string_view kind = std::is_integral_v<T> ? "Longs" : sizeof(T) == sizeof(float) ? "Floats" : "Doubles";
  writer.Append(Format("\n### KllKll{}Sketch Summary:\n", kind));
  line("K", header.k);
  line("Dynamic min K", header.min_k);
  line("M", kLeastLevelCapacity);
  line("N", sketch.get_n());
  line("Epsilon", Format("{:.3f}%", sketch.get_normalized_rank_error(false) * 100));
  line("Epsilon PMF", Format("{:.3f}%", sketch.get_normalized_rank_error(true) * 100));
  line("Empty", sketch.is_empty());
  line("Estimation Mode", sketch.is_estimation_mode());
  line("Levels", header.levels);
  line("Level 0 Sorted", header.is_sorted);
  line("Capacity Items", header.capacity);
  line("Retained Items", header.retained);
  line("Free Space", header.capacity - header.retained);
  line("ReadOnly", false);
  line("Updatable Storage Bytes",
       Header::kLevelsAt + ((header.levels + 1) * sizeof(uint32_t)) + ((header.capacity + 2) * sizeof(T)));
  line("Compact Storage Bytes", sketch.get_serialized_size_bytes());
  line("Min Item", sketch.is_empty() ? "NaN" : ValueText(sketch.get_min_item()));
  line("Max Item", sketch.is_empty() ? "NaN" : ValueText(sketch.get_max_item()));
  writer.Append("### End sketch summary\n");
  return writer.view();
}

/// As in Java, a position that is whole but for rounding, such as 0.7 * 10, counts as whole.
template <typename T>
T Quantile(const Kll<T>& sketch, double rank) {
  constexpr double kRounding = 1e7;
  const bool in_range = rank >= 0 && rank <= 1;
  if (!in_range) Fail(kRankOutOfRange, "The rank of a quantile must be from 0 to 1, not {}.", rank);
  const auto count = static_cast<double>(sketch.get_n());
  const double position =
      std::ceil(count <= kRounding ? std::round(rank * count * kRounding) / kRounding : rank * count);
  if (position <= 1) return sketch.get_min_item();
  return position >= count ? sketch.get_max_item() : sketch.get_quantile((position - 0.5) / count);
}

template <typename T>
double Rank(const Kll<T>& sketch, T value) {
  return sketch.get_rank(value);
}

/// Binds a function that asks a sketch about a constant, or about each of an array of constants.
template <typename T, typename Question, typename Answer, Answer (*kAsk)(const Kll<T>&, Question)>
ScalarBinding BindQuestions(const BindRequest& request) {
  const Argument& given = request.arguments[1];
  const bool is_array = given.type.Is(TypeId::kArray);
  if (is_array && given.constant && given.type.contains_null()) {
    FailArgumentType(request, 1, "an array without NULLs");
  }
  const auto shaped = [&](TypeId type) { return is_array ? DataType::Array(type, false) : DataType(type); };
  const DataType sketch_type = ExpectType(request, 0, DataType(TypeId::kBinary));
  const DataType question_type = shaped(kValueType<Question>);
  const Value constant = ExpectConstant(request, 1, question_type);

  std::vector<Question> questions;
  if (!constant.is_null()) {
    for (const Value& value : is_array ? constant.children() : std::vector{constant}) {
      questions.push_back(std::is_integral_v<Question> ? static_cast<Question>(value.AsInt64())
                                                       : static_cast<Question>(value.AsDouble()));
    }
  }
  const DataType type = shaped(kValueType<Answer>);
  const auto kernel = [type, is_array, questions](const KernelInput& input) {
    const VectorReader<StringRef> sketches(input.arguments[0]);
    return kFormat.Reading([&] {
      return BuildRows(input, type, [&](size_t row, VectorBuilder& results) {
        const Kll<T> sketch = ReadKll<T>(sketches[row].view());
        for (const Question question : questions) (is_array ? results.child() : results).Append(kAsk(sketch, question));
        if (is_array) results.CloseNested();
      });
    });
  };
  return {.signature = {{sketch_type, question_type}, type, AnyNullable(request)},
          .kernel = kernel,
          .propagates_null = true};
}

/// The registry only refers to names and examples.
std::string_view Kept(std::string text) {
  static std::deque<std::string> texts;
  return texts.emplace_back(std::move(text));
}

template <typename T>
void DeclareFor(std::string_view type, std::vector<Function>& functions) {
  using enum TypeId;
  const std::string sketch = Format("kll_sketch_agg_{0}(CAST(id AS {0}))", type);
  const auto declare = [&](std::string_view stem, const std::string& call, Function function) {
    function.names = {Kept(Format("kll_{}_{}", stem, type))};
    if (!call.empty()) function.example = Kept(Format("SELECT {} FROM range(4)", call));
    functions.push_back(std::move(function));
  };
  declare("sketch_agg", Format("kll_sketch_get_n_{}({})", type, sketch),
          {.summary = "An aggregate: a KLL sketch of the values' quantiles. The second argument is its size, k.",
           .result = "4",
           .min_arguments = 1,
           .max_arguments = 2,
           .body = AggregateFunction{BindSketchOfValues<T>}});
  declare("merge_agg", "",
          {.summary = "An aggregate: KLL sketches merged into one, of the given size or that of the first.",
           .example = Kept(Format("SELECT kll_sketch_get_n_{0}(kll_merge_agg_{0}(s)) "
                                  "FROM (SELECT {1} AS s FROM range(4) GROUP BY id % 2)",
                                  type, sketch)),
           .result = "4",
           .min_arguments = 1,
           .max_arguments = 2,
           .body = AggregateFunction{BindMergeOfRows<T>}});
  declare("sketch_get_n", Format("kll_sketch_get_n_{}({})", type, sketch),
          {.summary = "The number of values that went into a KLL sketch.",
           .result = "4",
           .min_arguments = 1,
           .body = RowFunction(RowLogic(Logic<CountValues<T>>()).Takes({kBinary}))});
  declare("sketch_merge", Format("kll_sketch_get_n_{0}(kll_sketch_merge_{0}({1}, {1}))", type, sketch),
          {.summary = "Two KLL sketches merged into one.",
           .result = "8",
           .min_arguments = 2,
           .body = RowFunction(RowLogic(Logic<MergeTwo<T>>()).Takes({kBinary, kBinary}).Gives(kBinary))});
  declare("sketch_to_string", Format("kll_sketch_to_string_{}({}) LIKE '%Retained Items%: 4%'", type, sketch),
          {.summary = "A description of a KLL sketch.",
           .result = "true",
           .min_arguments = 1,
           .body = RowFunction(RowLogic(Logic<Summarize<T>>()).Takes({kBinary}))});
  declare("sketch_get_quantile", Format("kll_sketch_get_quantile_{}({}, 0.75)", type, sketch),
          {.summary = "The value at a rank from 0 to 1 in a KLL sketch, or at each of an array of ranks.",
           .result = std::is_integral_v<T> ? "2" : "2.0",
           .min_arguments = 2,
           .body = ScalarFunction{BindQuestions<T, double, T, Quantile<T>>}});
  declare("sketch_get_rank", Format("kll_sketch_get_rank_{}({}, 2)", type, sketch),
          {.summary = "The share of a KLL sketch's values that are at most a value, or each of an array of values.",
           .result = "0.75",
           .min_arguments = 2,
           .body = ScalarFunction{BindQuestions<T, T, double, Rank<T>>}});
}

void Declare(std::vector<Function>& functions) {
  DeclareFor<int64_t>("bigint", functions);
  DeclareFor<float>("float", functions);
  DeclareFor<double>("double", functions);
}

const FunctionFamily kKllSketches{"Sketches", Declare};

}  // namespace
}  // namespace firesteel::core
