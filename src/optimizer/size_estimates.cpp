#include "optimizer/size_estimates.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "optimizer/plan_helpers.h"
#include "plan/expr_nodes.h"
#include "plan/shared_rows.h"
#include "plan/table.h"

namespace firesteel::core {
namespace {

constexpr double kEqualitySelectivity = 0.1;
constexpr double kOtherSelectivity = 0.5;
/// Conjuncts are seldom independent, and taking a large table for a small one is the costly mistake.
constexpr double kLeastSelectivity = 0.02;
constexpr double kGroupsPerRow = 0.1;
constexpr double kGeneratedPerRow = 2;

double Selectivity(const ExprPtr& predicate) {
  double selectivity = 1;
  for (const ExprPtr& conjunct : Conjuncts(predicate)) {
    selectivity *= IsCallTo(*conjunct, "=") ? kEqualitySelectivity : kOtherSelectivity;
  }
  return std::max(selectivity, kLeastSelectivity);
}

double AtMost(double rows, std::optional<int64_t> limit) {
  return limit.has_value() ? std::min(rows, static_cast<double>(*limit)) : rows;
}

double JoinedRows(const Plan& node, double left, double right) {
  const JoinType type = node.As<Join>()->type;
  if (type == JoinType::kSemi || type == JoinType::kAnti) return left;
  // The key is taken to be unique on the smaller side.
  return HasJoinKey(node) ? std::max(left, right) : left * right;
}

/// For any node but a scan or a filter.
double OutputRows(const Plan& node, const std::vector<double>& inputs) {
  if (node.Is<Join>()) return JoinedRows(node, inputs[0], inputs[1]);
  if (const auto* read = node.As<ReadShared>()) return read->estimated_rows;
  if (node.Is<ShareRows>()) return inputs[1];
  double rows = 0;
  for (const double input : inputs) rows += input;
  if (const auto* aggregate = node.As<Aggregate>()) return aggregate->keys.empty() ? 1 : rows * kGroupsPerRow;
  if (const auto* expand = node.As<Expand>()) return rows * static_cast<double>(expand->projections.size());
  if (const auto* limit = node.As<Limit>()) return AtMost(rows, limit->count);
  if (const auto* sort = node.As<Sort>()) return AtMost(rows, sort->limit);
  return node.Is<Generate>() ? rows * kGeneratedPerRow : rows;
}

}  // namespace

SizeEstimate SizeEstimator::Of(const PlanPtr& plan) {
  if (const auto found = known_.find(plan); found != known_.end()) return found->second;
  const SizeEstimate estimate = Compute(*plan);
  known_.emplace(plan, estimate);
  return estimate;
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
  if (const auto* filter = node.As<Filter>()) return {rows[0] * Selectivity(filter->predicate), unfiltered_rows[0]};
  return {OutputRows(node, rows), OutputRows(node, unfiltered_rows)};
}

}  // namespace firesteel::core
