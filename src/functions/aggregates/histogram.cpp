// The streaming histogram of Ben-Haim and Tom-Tov: when there are too many bins, the two closest become one.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "column/compare.h"
#include "column/vector_builder.h"
#include "functions/aggregates/arguments.h"
#include "functions/aggregates/numbers.h"
#include "functions/coercion.h"
#include "functions/misc/java_random.h"
#include "functions/registry.h"

namespace firesteel::core {
namespace {

struct Bin {
  double centre;
  double height;
};

class Histogram {
 public:
  const BudgetVector<Bin>& bins() const { return bins_; }

  void Add(double value, size_t most_bins) {
    const auto place = std::ranges::lower_bound(bins_, value, SlotLess<double>, &Bin::centre);
    if (place != bins_.end() && SlotsEqual(place->centre, value)) {
      ++place->height;
      return;
    }
    bins_.insert(place, {value, 1});
    Trim(most_bins);
  }

  void Merge(std::string_view bytes, size_t most_bins) {
    if (bytes.empty()) return;
    const size_t own = bins_.size();
    bins_.resize(own + (bytes.size() / sizeof(Bin)));
    std::memcpy(&bins_[own], bytes.data(), bytes.size());
    std::ranges::stable_sort(bins_, SlotLess<double>, &Bin::centre);
    Trim(most_bins);
  }

 private:
  /// Ties are broken with Spark's random numbers, so one partition gives Spark's bins.
  size_t ClosestPair() {
    size_t closest = 0;
    double ties = 1;
    const auto gap = [this](size_t index) { return bins_[index + 1].centre - bins_[index].centre; };
    for (size_t index = 1; index + 1 < bins_.size(); ++index) {
      if (gap(index) < gap(closest)) {
        closest = index;
        ties = 1;
      } else if (gap(index) == gap(closest) && random_.NextUniform() <= 1 / ++ties) {
        closest = index;
      }
    }
    return closest;
  }

  void Trim(size_t most_bins) {
    while (bins_.size() > most_bins) {
      const auto left = bins_.begin() + static_cast<ptrdiff_t>(ClosestPair());
      const Bin right = left[1];
      const double height = left->height + right.height;
      *left = {(left->centre * (left->height / height)) + (right.centre / height * right.height), height};
      bins_.erase(left + 1);
    }
  }

  BudgetVector<Bin> bins_;
  JavaRandom random_{31183};
};

class HistogramAccumulator final : public Accumulator {
 public:
  HistogramAccumulator(DataType type, size_t most_bins) : type_(std::move(type)), most_bins_(most_bins) {}

  void Grow(size_t count) override {
    if (count > histograms_.size()) histograms_.resize(count);
  }

  void Update(std::span<const uint32_t> groups, std::span<const Vector> arguments) override {
    const NonNullRows rows(groups, arguments.first(1));
    const Vector values = SlotsAsDoubles(rows.arguments()[0]);
    for (size_t row = 0; row < rows.size(); ++row)
      histograms_[rows.groups()[row]].Add(values.values<double>()[row], most_bins_);
  }

  void Merge(std::span<const uint32_t> groups, const Vector& states) override {
    const VectorReader<StringRef> reader(states);
    for (size_t row = 0; row < groups.size(); ++row) {
      if (!reader.IsNull(row)) histograms_[groups[row]].Merge(reader[row].view(), most_bins_);
    }
  }

  Vector States(size_t first, size_t count) const override {
    VectorBuilder states(TypeId::kBinary, count);
    for (const Histogram& histogram : std::span(histograms_).subspan(first, count)) {
      states.AppendString(
          {reinterpret_cast<const char*>(histogram.bins().data()), histogram.bins().size() * sizeof(Bin)});
    }
    return states.Finish();
  }

  Vector Results(size_t first, size_t count) const override {
    const DataType& centre_type = type_.element().fields()[0].type;
    BudgetVector<ListEntry> entries;
    BudgetVector<uint8_t> nulls;
    BudgetVector<double> centres;
    BudgetVector<double> heights;
    for (const Histogram& histogram : std::span(histograms_).subspan(first, count)) {
      entries.push_back({static_cast<uint32_t>(centres.size()), static_cast<uint32_t>(histogram.bins().size())});
      nulls.push_back(histogram.bins().empty() ? 1 : 0);
      for (const Bin& bin : histogram.bins()) {
        centres.push_back(centre_type.Is(TypeId::kDecimal) ? std::round(bin.centre) : bin.centre);
        heights.push_back(bin.height);
      }
    }
    const Vector bins = Vector::Struct(type_.element(), centres.size(), {},
                                       {NumbersAs(centre_type, centres, {}), NumbersAs(TypeId::kDouble, heights, {})});
    return Vector::List(type_, count, Buffer::Adopt(std::move(entries)), Buffer::Adopt(std::move(nulls)), bins);
  }

 private:
  DataType type_;
  size_t most_bins_;
  BudgetVector<Histogram> histograms_;
};

AggregateBinding BindHistogram(const BindRequest& request) {
  const DataType& given = request.arguments[0].type;
  const DataType input = given.IsAnsiInterval() || given.IsDatetime() ? given : ExpectNumeric(request, 0);
  const auto bins = static_cast<size_t>(ExpectPositiveConstant(request, 1));
  if (bins < 2) FailArgumentRange(request, 1, "at least 2");
  const DataType type = DataType::Array(DataType::Struct({{"x", input}, {"y", TypeId::kDouble}}));
  return {.signature = {{input, TypeId::kInt}, type},
          .state_type = TypeId::kBinary,
          .new_accumulator = [=] { return std::make_unique<HistogramAccumulator>(type, bins); },
          .order_sensitive = true};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"histogram_numeric"},
                       .summary = "An approximate histogram of at most n bins, each a centre x and a height y.",
                       .example = "SELECT histogram_numeric(x, 2) FROM VALUES (1), (3), (10) AS t(x)",
                       .result = "[{2, 2.0}, {10, 1.0}]",
                       .min_arguments = 2,
                       .body = AggregateFunction{BindHistogram}});
}

const FunctionFamily kHistogram{"Aggregate", Declare};

}  // namespace
}  // namespace firesteel::core
