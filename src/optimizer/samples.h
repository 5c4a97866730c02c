#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "plan/plan_nodes.h"
#include "plan/table_sample.h"

namespace firesteel::core {

/// Answers questions about a plan's rows by computing expressions on a sample of the table that they come from. It has
/// no answer for expressions that draw on several tables or on aggregates. Each table is sampled when first needed.
class Samples {
 public:
  /// `settings` must outlive it.
  explicit Samples(const Settings& settings) : settings_(settings) {}

  /// The share of the rows of `plan` that pass `predicate`.
  std::optional<double> Selectivity(const Plan& plan, const ExprPtr& predicate);

  /// How many combinations of values `exprs` have in their whole table, before any filter.
  std::optional<double> DistinctValues(const Plan& plan, std::vector<ExprPtr> exprs);

 private:
  struct SampledScan {
    std::vector<Attribute> columns;
    TableSample sample;
    double table_rows = 0;
    std::vector<std::pair<std::vector<ExprPtr>, double>> distinct_values;
  };

  /// Rewrites `exprs` in terms of the scan that they draw on. nullptr if there is none, or its sample is empty.
  SampledScan* Trace(const Plan& plan, std::vector<ExprPtr>& exprs);
  SampledScan& Sample(const Scan& scan);

  const Settings& settings_;
  std::vector<std::unique_ptr<SampledScan>> scans_;
  std::unordered_map<ColumnId, SampledScan*> scan_of_column_;
};

}  // namespace firesteel::core
