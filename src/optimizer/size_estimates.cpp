#include "optimizer/size_estimates.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "optimizer/expr_properties.h"
#include "optimizer/plan_helpers.h"
#include "plan/shared_rows.h"

namespace firesteel::core {
namespace {

/// Below this, even a poor plan takes little longer than sampling does.
const Setting<int64_t> kLeastRowsToSample{"spark.firesteel.optimizer.leastRowsToSample", "50000"};
constexpr double kEqualitySelectivity = 0.1;
constexpr double kOtherSelectivity = 0.5;
/// Conjuncts are seldom independent, and taking a large table for a small one is the costly mistake.
constexpr double kLeastGuessedSelectivity = 0.02;
constexpr double kGroupsPerRow = 0.1;
constexpr double kGeneratedPerRow = 2;
/// A sample cannot tell a unique key from one that is nearly so.
constexpr double kUniqueShare = 0.8;
/// A sample sees most of this many values several times.
constexpr double kMostSurelyCounted = 5000;
constexpr double kSmallPart = 0.25;

bool ReadsTableOf(double least_rows, const Plan& node) {
  if (const auto* scan = node.As<Scan>()) return scan->table->Size().rows >= least_rows;
  return std::ranges::any_of(node.inputs(), [&](const PlanPtr& input) { return ReadsTableOf(least_rows, *input); });
}

double GuessSelectivity(std::span<const ExprPtr> conjuncts) {
  double selectivity = 1;
  for (const ExprPtr& conjunct : conjuncts) {
    selectivity *= IsCallTo(*conjunct, "=") ? kEqualitySelectivity : kOtherSelectivity;
  }
  return std::max(selectivity, kLeastGuessedSelectivity);
}

double AtMost(double rows, std::optional<int64_t> limit) {
  return limit.has_value() ? std::min(rows, static_cast<double>(*limit)) : rows;
}

/// The operand of each conjunct that `side` gives.
std::vector<ExprPtr> KeysOf(const Plan& side, std::span<const ExprPtr> key_conjuncts) {
  const ColumnSet columns = IdsOf(side.output());
  std::vector<ExprPtr> keys;
  for (const ExprPtr& equality : key_conjuncts) {
    keys.push_back(equality->child(ReadsOnly(*equality->child(0), columns) ? 0 : 1));
  }
  return keys;
}

}  // namespace

SizeEstimator::SizeEstimator(const Plan& plan, const Settings& settings) {
  if (ReadsTableOf(static_cast<double>(settings.Get(kLeastRowsToSample)), plan)) samples_.emplace(settings);
}

SizeEstimate SizeEstimator::Of(const PlanPtr& plan) {
  if (const auto found = known_.find(plan); found != known_.end()) return found->second;
  const SizeEstimate estimate = Compute(*plan);
  known_.emplace(plan, estimate);
  return estimate;
}

double SizeEstimator::JoinSelectivity(const PlanPtr& left, const PlanPtr& right, std::span<const ExprPtr> conjuncts) {
  const ColumnSet left_columns = IdsOf(left->output());
  const ColumnSet right_columns = IdsOf(right->output());
  std::vector<ExprPtr> keys;
  std::vector<ExprPtr> others;
  for (const ExprPtr& conjunct : conjuncts) {
    (IsJoinKey(*conjunct, left_columns, right_columns) ? keys : others).push_back(conjunct);
  }
  return GuessSelectivity(others) / (keys.empty() ? 1 : std::max(1.0, KeyCount(left, right, keys)));
}

/// The number of values that the keys of both sides are drawn from.
double SizeEstimator::KeyCount(const PlanPtr& left, const PlanPtr& right, std::span<const ExprPtr> key_conjuncts) {
  const bool is_left_smaller = Of(left).unfiltered_rows < Of(right).unfiltered_rows;
  const PlanPtr& smaller = is_left_smaller ? left : right;
  const PlanPtr& larger = is_left_smaller ? right : left;
  const double smaller_rows = Of(smaller).unfiltered_rows;
  if (!samples_.has_value()) return smaller_rows;
  const double in_smaller = samples_->DistinctValues(*smaller, KeysOf(*smaller, key_conjuncts)).value_or(smaller_rows);
  const double in_larger = samples_->DistinctValues(*larger, KeysOf(*larger, key_conjuncts)).value_or(0);
  if (in_smaller < smaller_rows * kUniqueShare) return std::max(in_smaller, in_larger);
  // Facts may refer to a small part of a dimension, as sales do to a calendar. A filter usually asks for that part.
  if (in_larger > 0 && in_larger <= kMostSurelyCounted && in_larger < in_smaller * kSmallPart) {
    return std::max(in_larger, Of(smaller).rows);
  }
  // A unique key is usually what the other side refers to, and its count is the surer one.
  return in_smaller;
}

double SizeEstimator::DistinctValues(const PlanPtr& plan, const Attribute& column) {
  const std::optional<double> sampled =
      samples_ ? samples_->DistinctValues(*plan, {MakeColumnRef(column)}) : std::nullopt;
  return std::max(1.0, std::min(Of(plan).rows, sampled ? *sampled * ShareOfValues(*plan, column.id) : HUGE_VAL));
}

/// What the filters that test only this column leave of it.
double SizeEstimator::ShareOfValues(const Plan& node, ColumnId column) {
  double share = 1;
  if (const auto* filter = node.As<Filter>()) {
    std::vector<ExprPtr> tests = Conjuncts(filter->predicate);
    std::erase_if(tests, [&](const ExprPtr& test) { return !ReadsOnly(*test, {column}); });
    if (!tests.empty()) share = FilterSelectivity(*node.input(), MakeAnd(tests));
  }
  for (const PlanPtr& input : node.inputs()) {
    if (IdsOf(input->output()).contains(column)) return share * ShareOfValues(*input, column);
  }
  return share;
}

SizeEstimate SizeEstimator::Compute(const Plan& node) {
  if (const auto* scan = node.As<Scan>()) {
    const double rows = scan->table->Size().rows;
    return {rows, rows};
  }
  std::vector<double> rows;
  std::vector<double> unfiltered_rows;
  for (const PlanPtr& input : node.inputs()) {
    const SizeEstimate estimate = Of(input);
    rows.push_back(estimate.rows);
    unfiltered_rows.push_back(estimate.unfiltered_rows);
  }
  if (const auto* filter = node.As<Filter>()) {
    return {rows[0] * FilterSelectivity(*node.input(), filter->predicate), unfiltered_rows[0]};
  }
  return {OutputRows(node, rows), OutputRows(node, unfiltered_rows)};
}

double SizeEstimator::FilterSelectivity(const Plan& input, const ExprPtr& predicate) {
  const std::optional<double> sampled = samples_ ? samples_->Selectivity(input, predicate) : std::nullopt;
  return sampled.value_or(GuessSelectivity(Conjuncts(predicate)));
}

double SizeEstimator::JoinedRows(const Plan& node, double left, double right) {
  const Join& join = *node.As<Join>();
  const double pairs = left * right * JoinSelectivity(node.input(0), node.input(1), Conjuncts(join.condition));
  switch (join.type) {
    case JoinType::kInner:
      return pairs;
    case JoinType::kLeft:
      return std::max(pairs, left);
    case JoinType::kRight:
      return std::max(pairs, right);
    case JoinType::kFull:
      return std::max({pairs, left, right});
    case JoinType::kSemi:
      return std::min(pairs, left);
    case JoinType::kAnti:
      return left;
  }
  FailInternally("each type of join has an estimate");
}

double SizeEstimator::GroupCount(const Plan& node, double rows) {
  std::vector<ExprPtr> keys;
  for (const NamedExpr& key : node.As<Aggregate>()->keys) keys.push_back(key.expr);
  if (keys.empty()) return 1;
  const std::optional<double> sampled = samples_ ? samples_->DistinctValues(*node.input(), keys) : std::nullopt;
  return std::min(rows, sampled.value_or(rows * kGroupsPerRow));
}

/// For any node but a scan or a filter.
double SizeEstimator::OutputRows(const Plan& node, const std::vector<double>& inputs) {
  if (node.Is<Join>()) return JoinedRows(node, inputs[0], inputs[1]);
  if (const auto* read = node.As<ReadShared>()) return read->estimated_rows;
  if (node.Is<ShareRows>()) return inputs[1];
  double rows = 0;
  for (const double input : inputs) rows += input;
  if (node.Is<Aggregate>()) return GroupCount(node, rows);
  if (const auto* expand = node.As<Expand>()) return rows * static_cast<double>(expand->projections.size());
  if (const auto* limit = node.As<Limit>()) return AtMost(rows, limit->count);
  if (const auto* sort = node.As<Sort>()) return AtMost(rows, sort->limit);
  return node.Is<Generate>() ? rows * kGeneratedPerRow : rows;
}

}  // namespace firesteel::core
