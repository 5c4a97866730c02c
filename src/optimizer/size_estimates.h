#pragma once

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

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

  /// Whether so many rows repay a closer look.
  bool AreMany(double rows) const { return rows >= many_rows_; }

  SizeEstimate Of(const PlanPtr& plan);

  /// The share of all pairs of rows that pass the conjuncts.
  double JoinSelectivity(const PlanPtr& left, const PlanPtr& right, std::span<const ExprPtr> conjuncts);

  /// How many combinations of values `exprs` have in the rows of `plan`.
  double DistinctValues(const PlanPtr& plan, std::span<const ExprPtr> exprs);

  /// How many rows of the scan that `key` comes from pass its filter and the joins above it; 0 if a key filter would
  /// reach none.
  double ScannedRows(const PlanPtr& plan, const ExprPtr& key);

  /// Says what ReadShared leaves with this id read. Their ordinals are places among the columns of `plan`.
  void DefineShared(int64_t id, PlanPtr plan) { shared_.emplace(id, std::move(plan)); }

 private:
  /// Expressions that come from one scan.
  struct Lineage {
    const Scan* scan = nullptr;
    std::vector<ExprPtr> exprs;  ///< Over the scan's columns.
    ExprPtr filter;              ///< Directly above the scan. May be null.
    double scanned_rows = 0;     ///< After that filter.
    SizeEstimate fewest;         ///< Of the nodes that the expressions pass.
    double kept_share = 1;       ///< Of those rows, by the joins that the expressions pass.
    bool is_repeated = false;    ///< Whether they pass a join with a larger table, whose rows then draw on them.
    bool is_shared = false;      ///< Whether they pass a ReadShared.
  };

  struct Lineages {
    std::vector<Lineage> traced;
    std::vector<ExprPtr> others;
  };

  std::optional<Lineage> Trace(PlanPtr node, ExprPtr expr);
  Lineages TraceAll(const PlanPtr& plan, std::span<const ExprPtr> exprs);

  SizeEstimate Compute(const Plan& node);
  double FilterSelectivity(const PlanPtr& input, const ExprPtr& predicate);
  std::optional<double> Selectivity(const Lineage& tests);
  double KeyCount(const PlanPtr& left, const PlanPtr& right, std::span<const ExprPtr> key_conjuncts);
  double KeyCount(const Lineage& one, const Lineage& other);
  double DistinctValues(const Lineage& values);
  double ShareOfValues(const Lineage& values);
  SizeEstimate GroupCount(const Plan& node);

  double many_rows_ = 0;
  std::optional<Samples> samples_;
  std::unordered_map<PlanPtr, SizeEstimate> known_;
  std::unordered_map<int64_t, PlanPtr> shared_;
};

}  // namespace firesteel::core
