// The methods of DataFrame for partitions, samples, reshaping, missing values and statistics.
#include <algorithm>
#include <numeric>
#include <random>

#include "api/internals.h"
#include "plan/unresolved_frames.h"

namespace firesteel {
namespace {

using By = core::UnresolvedRepartition::By;
using PairKind = core::UnresolvedPairStatistic::Kind;

core::ExprPtr Named(const std::string& name) { return Internals::Unwrap(NamedColumn(name, std::nullopt)); }

std::vector<core::ExprPtr> Named(const Strings& names) {
  std::vector<core::ExprPtr> columns;
  for (const std::string& name : names.items) columns.push_back(Named(name));
  return columns;
}

DataFrame RepartitionByHash(const DataFrame& input, const Columns& keys, std::optional<int64_t> count) {
  core::UnresolvedRepartition repartition{.count = count};
  for (const core::ExprPtr& key : Internals::Unwrap(keys)) repartition.keys.push_back({key});
  return Derive(std::move(repartition), {input});
}

double PairStatistic(const DataFrame& input, PairKind kind, const std::string& first, const std::string& second) {
  const DataFrame result = Derive(core::UnresolvedPairStatistic{kind, {Named(first), Named(second)}}, {input});
  return result.collect().front().getDouble(0);
}

}  // namespace

DataFrame DataFrame::repartition(int partitions, const Columns& keys) const {
  return RepartitionByHash(*this, keys, partitions);
}

DataFrame DataFrame::repartition(const Columns& keys) const { return RepartitionByHash(*this, keys, std::nullopt); }

DataFrame DataFrame::repartitionByRange(int partitions, const Columns& keys) const {
  if (keys.items.empty()) Raise(kInvalidArgument, "repartitionByRange() needs at least one column.");
  return Derive(core::UnresolvedRepartition{By::kRange, Internals::SortKeys(keys), partitions}, {*this});
}

DataFrame DataFrame::coalesce(int partitions) const { return Derive(core::UnresolvedCoalesce{partitions}, {*this}); }

DataFrame DataFrame::sortWithinPartitions(const Columns& keys) const {
  return Derive(core::UnresolvedSortPartitions{{.keys = Internals::SortKeys(keys)}}, {*this});
}

DataFrame DataFrame::sample(double fraction, std::optional<int64_t> seed, bool with_replacement) const {
  return Derive(core::UnresolvedSample{.upper = fraction, .with_replacement = with_replacement, .seed = seed}, {*this});
}

std::vector<DataFrame> DataFrame::randomSplit(const std::vector<double>& weights, std::optional<int64_t> seed) const {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (total <= 0 || std::ranges::min(weights) < 0) {
    Raise(kInvalidArgument, "The weights of randomSplit() cannot be negative, or all zero.");
  }
  core::UnresolvedSample part{.seed = seed.has_value() ? *seed : std::random_device()(), .sorts_first = true};
  std::vector<DataFrame> parts;
  for (const double weight : weights) {
    part.lower = part.upper;
    part.upper += weight / total;
    parts.push_back(Derive(part, {*this}));
  }
  return parts;
}

std::vector<Row> DataFrame::tail(int rows) const { return Derive(core::UnresolvedTail{rows}, {*this}).collect(); }

DataFrame DataFrame::unpivot(const Columns& ids, const Columns& values, const std::string& variable_name,
                             const std::string& value_name) const {
  core::UnresolvedUnpivot unpivot{
      .ids = Internals::Unwrap(ids), .label_name = variable_name, .value_names = {value_name}};
  if (!values.items.empty()) {
    std::vector<core::UnpivotGroup>& groups = unpivot.groups.emplace();
    for (const core::ExprPtr& value : Internals::Unwrap(values)) groups.push_back({{value}});
  }
  return Derive(std::move(unpivot), {*this});
}

DataFrame DataFrame::transpose() const { return Derive(core::UnresolvedTranspose(), {*this}); }

DataFrame DataFrame::transpose(const std::string& index) const {
  return Derive(core::UnresolvedTranspose{Named(index)}, {*this});
}

DataFrame DataFrame::fillna(const Value& value, const Strings& columns) const {
  return Derive(core::UnresolvedFillNulls{Named(columns), {Internals::Unwrap(value)}}, {*this});
}

DataFrame DataFrame::dropna(const Strings& columns, std::optional<int> min_present) const {
  return Derive(core::UnresolvedDropNulls{Named(columns), min_present}, {*this});
}

DataFrame DataFrame::replace(const Value& from, const Value& to, const Strings& columns) const {
  return Derive(core::UnresolvedReplace{Named(columns), {{Internals::Unwrap(from), Internals::Unwrap(to)}}}, {*this});
}

DataFrame DataFrame::describe(const Strings& columns) const {
  const std::vector<core::ExprPtr> described = Named(columns);
  return Internals::NewFrame(state_->session, Guarded([&] { return core::MakeDescribe(state_->leaf, described); }));
}

DataFrame DataFrame::summary(const Strings& statistics) const {
  return Derive(core::UnresolvedSummary{statistics.items}, {*this});
}

DataFrame DataFrame::crosstab(const std::string& rows, const std::string& columns) const {
  return Derive(core::UnresolvedCrosstab{Named(rows), Named(columns)}, {*this});
}

double DataFrame::cov(const std::string& first, const std::string& second) const {
  return PairStatistic(*this, PairKind::kCovariance, first, second);
}

double DataFrame::corr(const std::string& first, const std::string& second) const {
  return PairStatistic(*this, PairKind::kCorrelation, first, second);
}

PivotedData GroupedData::pivot(const ColumnOrName& column, const std::vector<ColumnOrValue>& values) const {
  if (sets_.has_value()) Raise(kInvalidArgument, "pivot() follows groupBy(), not rollup() or cube().");
  return {input_, keys_, column.column, values};
}

DataFrame PivotedData::agg(const Columns& aggregates) const {
  return Derive(core::UnresolvedPivot{.keys = Internals::Unwrap(keys_),
                                      .column = Internals::Unwrap(column_),
                                      .values = Internals::Unwrap(values_),
                                      .aggregates = Internals::Unwrap(aggregates)},
                {input_});
}

}  // namespace firesteel
