#pragma once

#include <optional>
#include <span>
#include <unordered_map>

#include "optimizer/samples.h"
#include "plan/plan.h"

namespace firesteel::core {

struct SizeEstimate {
  double rows = 0;
  double unfiltered_rows = 0;  ///< If every filter kept every row.
};

/// Guesses how many rows plans give. It looks at each node once.
class SizeEstimator {
 public:
  /// Goes by the sizes of tables alone, and reads no data.
  SizeEstimator() = default;

  /// Also goes by samples, if `plan` reads enough to repay taking them. It serves for `plan` and its rewrites.
  SizeEstimator(const Plan& plan, const Settings& settings);

  bool takes_samples() const { return samples_.has_value(); }

  SizeEstimate Of(const PlanPtr& plan);

  /// The share of all pairs of rows that pass the conjuncts.
  double JoinSelectivity(const PlanPtr& left, const PlanPtr& right, std::span<const ExprPtr> conjuncts);

  /// How many values a column of `plan` has.
  double DistinctValues(const PlanPtr& plan, const Attribute& column);

 private:
  double ShareOfValues(const Plan& node, ColumnId column);
  SizeEstimate Compute(const Plan& node);
  double FilterSelectivity(const Plan& input, const ExprPtr& predicate);
  double KeyCount(const PlanPtr& left, const PlanPtr& right, std::span<const ExprPtr> key_conjuncts);
  double JoinedRows(const Plan& node, double left, double right);
  double GroupCount(const Plan& node, double rows);
  double OutputRows(const Plan& node, const std::vector<double>& inputs);

  std::optional<Samples> samples_;
  std::unordered_map<PlanPtr, SizeEstimate> known_;
};

}  // namespace firesteel::core
