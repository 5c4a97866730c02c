#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "column/compare.h"
#include "column/nested.h"
#include "functions/aggregates/arguments.h"
#include "functions/aggregates/list_accumulator.h"
#include "functions/aggregates/numbers.h"
#include "functions/aggregates/quantile_sketch.h"
#include "functions/aggregates/within_group.h"
#include "functions/coercion.h"
#include "functions/registry.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNegativeFrequency{"NEGATIVE_VALUES_IN_FREQUENCY_EXPRESSION", "22003",
                                        ErrorKind::kIllegalArgument};

const Setting<bool> kDiscreteRoundsDown{"spark.sql.legacy.percentileDiscCalculation", "false"};

/// The percentiles that a call asks for: one, or an array of them.
struct Percentiles {
  std::vector<double> fractions;
  bool is_array = false;
  DataType value_type;
  bool descending = false;
  bool discrete = false;  ///< Whether to take one of the values, rather than interpolate.
  bool rounds_down = false;
  size_t value_argument = 0;

  DataType ResultType() const { return is_array ? DataType::Array(value_type, /*contains_null=*/false) : value_type; }
};

class PercentileResults {
 public:
  explicit PercentileResults(const Percentiles& wanted) : wanted_(wanted) {}

  /// `value_at` gives a group's percentile for a fraction.
  template <typename ValueAt>
  void AddGroup(bool has_rows, const ValueAt& value_at) {
    nulls_.push_back(has_rows && !wanted_.fractions.empty() ? 0 : 1);
    entries_.push_back(
        {.offset = static_cast<uint32_t>(values_.size()), .size = static_cast<uint32_t>(wanted_.fractions.size())});
    for (const double fraction : wanted_.fractions) values_.push_back(has_rows ? value_at(fraction) : 0);
  }

  Vector Finish() && {
    const size_t groups = nulls_.size();
    Buffer nulls = Buffer::Adopt(std::move(nulls_));
    if (!wanted_.is_array) return NumbersAs(wanted_.value_type, values_, std::move(nulls));
    return Vector::List(wanted_.ResultType(), groups, Buffer::Adopt(std::move(entries_)), std::move(nulls),
                        NumbersAs(wanted_.value_type, values_, {}));
  }

 private:
  const Percentiles& wanted_;
  BudgetVector<double> values_;
  BudgetVector<ListEntry> entries_;
  BudgetVector<uint8_t> nulls_;
};

/// One group's values, each of which counts a number of times.
class Distribution {
 public:
  /// `frequencies` is nullptr if every value counts once.
  void Assign(const double* values, const int64_t* frequencies, ListEntry rows) {
    items_.clear();
    total_ = 0;
    weighted_ = frequencies != nullptr;
    for (size_t row = rows.offset; row < size_t{rows.offset} + rows.size; ++row) {
      items_.push_back({.value = values[row], .frequency = weighted_ ? frequencies[row] : 1});
      total_ += items_.back().frequency;
    }
    if (weighted_) std::ranges::sort(items_, IsLess());
  }

  bool empty() const { return total_ == 0; }

  double Percentile(double fraction, const Percentiles& wanted) {
    const auto value_at = [&](double place) {
      const auto rank = static_cast<Int128>(place);
      return ValueAt(wanted.descending ? total_ - 1 - rank : rank);
    };
    const double position = static_cast<double>(total_ - 1) * fraction;
    const double below = std::floor(position);
    if (wanted.rounds_down) return value_at(below);
    if (wanted.discrete) return value_at(std::max(std::ceil(static_cast<double>(total_) * fraction) - 1, 0.0));
    const double above = std::ceil(position);
    const double low = value_at(below);
    const double high = above == below ? low : value_at(above);
    if (SlotsEqual(low, high)) return low;
    return ((above - position) * low) + ((position - below) * high);
  }

 private:
  struct Item {
    double value;
    int64_t frequency;
  };
  struct IsLess {
    bool operator()(const Item& left, const Item& right) const { return SlotLess(left.value, right.value); }
  };

  double ValueAt(Int128 rank) {
    if (!weighted_) {
      const auto place = items_.begin() + static_cast<ptrdiff_t>(rank);
      std::nth_element(items_.begin(), place, items_.end(), IsLess());
      return place->value;
    }
    for (const Item& item : items_) {
      rank -= item.frequency;
      if (rank < 0) return item.value;
    }
    return items_.back().value;
  }

  BudgetVector<Item> items_;
  Int128 total_ = 0;
  bool weighted_ = false;
};

/// Keeps the values as doubles or, if they have frequencies, as structs of both.
class ExactPercentileAccumulator final : public ListAccumulator {
 public:
  ExactPercentileAccumulator(const DataType& state_type, Percentiles wanted)
      : ListAccumulator(state_type), element_type_(state_type.element()), wanted_(std::move(wanted)) {}

  static DataType StateType(bool weighted) {
    if (!weighted) return DataType::Array(TypeId::kDouble);
    return DataType::Array(
        DataType::Struct({{.name = "value", .type = TypeId::kDouble}, {.name = "frequency", .type = TypeId::kLong}}));
  }

  void Update(std::span<const uint32_t> groups, std::span<const Vector> arguments) override {
    const NonNullRows rows(groups, arguments);
    const Vector values = SlotsAsDoubles(rows.arguments()[wanted_.value_argument]);
    if (!IsWeighted()) {
      Append(rows.groups(), values);
      return;
    }
    const Vector frequencies = rows.arguments()[2].Flatten();
    for (const int64_t frequency : std::span(frequencies.values<int64_t>(), rows.size())) {
      if (frequency < 0)
        Fail(kNegativeFrequency, "A frequency in `percentile` is {}, but none may be negative.", frequency);
    }
    Append(rows.groups(), Vector::Struct(element_type_, rows.size(), {}, {values, frequencies}));
  }

  Vector Results(size_t first, size_t count) const override {
    const Vector lists = States(first, count);
    const Vector values = (IsWeighted() ? StructField(lists.child(), 0) : lists.child()).Flatten();
    const Vector frequencies = IsWeighted() ? StructField(lists.child(), 1).Flatten() : Vector();
    PercentileResults results(wanted_);
    Distribution distribution;
    for (const ListEntry rows : std::span(lists.values<ListEntry>(), count)) {
      distribution.Assign(values.values<double>(), IsWeighted() ? frequencies.values<int64_t>() : nullptr, rows);
      results.AddGroup(!distribution.empty(),
                       [&](double fraction) { return distribution.Percentile(fraction, wanted_); });
    }
    return std::move(results).Finish();
  }

 private:
  bool IsWeighted() const { return element_type_.Is(TypeId::kStruct); }

  DataType element_type_;
  Percentiles wanted_;
};

class ApproximatePercentileAccumulator final : public Accumulator {
 public:
  ApproximatePercentileAccumulator(Percentiles wanted, double error) : wanted_(std::move(wanted)), error_(error) {}

  void Grow(size_t count) override {
    if (count > sketches_.size()) sketches_.resize(count, QuantileSketch(error_));
  }

  void Update(std::span<const uint32_t> groups, std::span<const Vector> arguments) override {
    const NonNullRows rows(groups, arguments.first(1));
    const Vector values = SlotsAsDoubles(rows.arguments()[0]);
    for (size_t row = 0; row < rows.size(); ++row) sketches_[rows.groups()[row]].Add(values.values<double>()[row]);
  }

  void Merge(std::span<const uint32_t> groups, const Vector& states) override {
    const VectorReader<StringRef> reader(states);
    for (size_t row = 0; row < groups.size(); ++row) {
      if (reader.IsNull(row)) continue;
      QuantileSketch& sketch = sketches_[groups[row]];
      sketch.Compress();
      sketch.Merge(reader[row].view());
    }
  }

  Vector States(size_t first, size_t count) const override {
    VectorBuilder states(TypeId::kBinary, count);
    for (size_t group = first; group < first + count; ++group) states.AppendString(Compressed(group).Bytes());
    return states.Finish();
  }

  Vector Results(size_t first, size_t count) const override {
    PercentileResults results(wanted_);
    for (size_t group = first; group < first + count; ++group) {
      const QuantileSketch sketch = Compressed(group);
      results.AddGroup(!sketch.empty(), [&](double fraction) { return sketch.Quantile(fraction); });
    }
    return std::move(results).Finish();
  }

 private:
  QuantileSketch Compressed(size_t group) const {
    QuantileSketch copy = sketches_[group];
    copy.Compress();
    return copy;
  }

  Percentiles wanted_;
  double error_;
  BudgetVector<QuantileSketch> sketches_;
};

/// Reads the argument that follows `argument_types`, and adds the type that it must have to them.
Percentiles ExpectPercentiles(const BindRequest& request, DataType value_type, std::vector<DataType>& argument_types) {
  const size_t index = argument_types.size();
  Percentiles wanted{.is_array = request.arguments[index].type.Is(TypeId::kArray), .value_type = std::move(value_type)};
  argument_types.push_back(
      ExpectType(request, index, wanted.is_array ? DataType::Array(TypeId::kDouble) : TypeId::kDouble));
  const Value given = ExpectConstantValue(request, index, argument_types.back());
  for (const Value& fraction : wanted.is_array ? given.children() : std::vector{given}) {
    const bool in_range = !fraction.is_null() && fraction.AsDouble() >= 0 && fraction.AsDouble() <= 1;
    if (!in_range) FailArgumentRange(request, index, "from 0 to 1");
    wanted.fractions.push_back(fraction.AsDouble());
  }
  return wanted;
}

bool IsConstantOne(const Argument& argument) {
  if (!argument.type.IsIntegral() || !argument.constant) return false;
  const Value value = argument.constant();
  return !value.is_null() && value.AsInt64() == 1;
}

/// Binds median() too, which has only the first argument.
AggregateBinding BindExactPercentile(const BindRequest& request) {
  const DataType& input = request.arguments[0].type;
  if (!input.IsAnsiInterval()) ExpectNumeric(request, 0);
  std::vector<DataType> argument_types{input.IsAnsiInterval() ? input : TypeId::kDouble};
  Percentiles wanted{.fractions = {0.5}, .value_type = argument_types[0].id()};
  bool weighted = false;
  if (request.arguments.size() > 1) {
    wanted = ExpectPercentiles(request, wanted.value_type, argument_types);
    if (!request.arguments[2].type.IsIntegral()) FailArgumentType(request, 2, "INTEGRAL");
    argument_types.emplace_back(TypeId::kLong);
    weighted = !IsConstantOne(request.arguments[2]);
  }
  const DataType state_type = ExactPercentileAccumulator::StateType(weighted);
  return {.signature = {.argument_types = std::move(argument_types), .result_type = wanted.ResultType()},
          .state_type = state_type,
          .new_accumulator = [=] { return std::make_unique<ExactPercentileAccumulator>(state_type, wanted); }};
}

AggregateBinding BindOrderedPercentile(const BindRequest& request) {
  if (request.arguments.size() == 1) Fail(kWithinGroupMissing, "`{}` needs WITHIN GROUP (ORDER BY ...).", request.name);
  const DataType& input = request.arguments[1].type;
  if (!input.IsAnsiInterval()) ExpectNumeric(request, 1);
  const DataType value_type = input.IsAnsiInterval() ? input : TypeId::kDouble;
  std::vector<DataType> argument_types;
  Percentiles wanted = ExpectPercentiles(request, value_type.id(), argument_types);
  wanted.descending = !WithinGroupDirections(request, 1).front().ascending;
  wanted.discrete = request.name == "percentile_disc";
  wanted.rounds_down = wanted.discrete && request.settings.Get(kDiscreteRoundsDown);
  wanted.value_argument = 1;
  argument_types.insert(argument_types.end(), {value_type, TypeId::kBoolean, TypeId::kBoolean});
  const DataType state_type = ExactPercentileAccumulator::StateType(/*weighted=*/false);
  return {.signature = {.argument_types = std::move(argument_types), .result_type = wanted.ResultType()},
          .state_type = state_type,
          .new_accumulator = [=] { return std::make_unique<ExactPercentileAccumulator>(state_type, wanted); }};
}

AggregateBinding BindSketch(const Percentiles& wanted, std::vector<DataType> argument_types, double error) {
  return {.signature = {.argument_types = std::move(argument_types), .result_type = wanted.ResultType()},
          .state_type = TypeId::kBinary,
          .new_accumulator = [=] { return std::make_unique<ApproximatePercentileAccumulator>(wanted, error); },
          .order_sensitive = true};
}

AggregateBinding BindApproximateQuantiles(const BindRequest& request) {
  std::vector<DataType> argument_types{ExpectType(request, 0, DataType(TypeId::kDouble))};
  const Percentiles wanted = ExpectPercentiles(request, TypeId::kDouble, argument_types);
  argument_types.emplace_back(TypeId::kDouble);
  const double error = ExpectConstantValue(request, 2, TypeId::kDouble).AsDouble();
  if (error < 0 || std::isnan(error)) FailArgumentRange(request, 2, "at least 0");
  return BindSketch(wanted, std::move(argument_types), std::min(error, 1.0));
}

AggregateBinding BindApproximatePercentile(const BindRequest& request) {
  const DataType& input = request.arguments[0].type;
  std::vector<DataType> argument_types{input.IsAnsiInterval() || input.IsDatetime() ? input
                                                                                    : ExpectNumeric(request, 0)};
  const Percentiles wanted = ExpectPercentiles(request, argument_types[0], argument_types);
  if (!request.arguments[2].type.IsIntegral()) FailArgumentType(request, 2, "INTEGRAL");
  argument_types.push_back(request.arguments[2].type);
  return BindSketch(wanted, std::move(argument_types), 1.0 / ExpectPositiveConstant(request, 2));
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"percentile"},
                       .summary = "The exact percentile for a fraction from 0 to 1, or for an array of fractions, "
                                  "interpolated between values. The third argument is how many times a row counts.",
                       .example = "SELECT percentile(x, 0.25) FROM VALUES (10), (20) AS t(x)",
                       .result = "12.5",
                       .min_arguments = 2,
                       .max_arguments = 3,
                       .defaults = {"1L"},
                       .body = AggregateFunction{BindExactPercentile}});
  functions.push_back(
      {.names = {"percentile_cont"},
       .summary = "The percentile of the key of WITHIN GROUP, interpolated between values.",
       .example = "SELECT percentile_cont(0.25) WITHIN GROUP (ORDER BY x) FROM VALUES (10), (20) AS t(x)",
       .result = "12.5",
       .min_arguments = 1,
       .body = AggregateFunction{BindOrderedPercentile}});
  functions.push_back(
      {.names = {"percentile_disc"},
       .summary = "The first value of the key of WITHIN GROUP that reaches a fraction of the rows.",
       .example = "SELECT percentile_disc(0.25) WITHIN GROUP (ORDER BY x) FROM VALUES (10), (20) AS t(x)",
       .result = "10.0",
       .min_arguments = 1,
       .body = AggregateFunction{BindOrderedPercentile}});
  functions.push_back({.names = {"median"},
                       .summary = "The middle value, or the average of the two middle values.",
                       .example = "SELECT median(x) FROM VALUES (1), (2), (4), (9) AS t(x)",
                       .result = "3.0",
                       .min_arguments = 1,
                       .body = AggregateFunction{BindExactPercentile}});
  functions.push_back({.names = {"percentile_approx", "approx_percentile"},
                       .summary = "A value near the percentile for a fraction, or for an array of fractions, found in "
                                  "little memory. Its rank is off by at most the rows divided by the third argument.",
                       .example = "SELECT percentile_approx(x, 0.5) FROM VALUES (1), (2), (4), (9) AS t(x)",
                       .result = "2",
                       .min_arguments = 2,
                       .max_arguments = 3,
                       .defaults = {"10000"},
                       .body = AggregateFunction{BindApproximatePercentile}});
  functions.push_back({.names = {"approx_quantiles"},
                       .summary = "percentile_approx for DOUBLEs, with the error in rank given as a fraction of the "
                                  "rows. DataFrame.approxQuantile calls it.",
                       .example = "SELECT approx_quantiles(x, array(0.5), 0) FROM VALUES (1), (2), (9) AS t(x)",
                       .result = "[2.0]",
                       .min_arguments = 3,
                       .body = AggregateFunction{BindApproximateQuantiles}});
}

const FunctionFamily kPercentiles{"Aggregate", Declare};

}  // namespace
}  // namespace firesteel::core
