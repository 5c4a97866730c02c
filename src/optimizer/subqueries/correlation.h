#pragma once

#include <span>
#include <vector>

#include "base/settings.h"
#include "optimizer/subqueries/shared_plan.h"

namespace firesteel::core {

/// `outer` = `inner`, or <=>.
struct CorrelatedKey {
  ExprPtr outer;  ///< Reads only outer columns.
  Attribute inner;
  bool null_matches_null = false;
};

/// A subquery's rows for all outer rows at once. Those that belong to one outer row are the ones that meet the keys and
/// the other conditions. The plan itself reads no outer column.
struct Decorrelated {
  PlanPtr plan;
  std::vector<CorrelatedKey> keys;
  std::vector<ExprPtr> others;

  /// The keys' inner columns, each once.
  std::vector<Attribute> KeyColumns() const;
};

/// The rows of the query around a subquery, and how the subquery's rows are matched with them.
class Correlation {
 public:
  /// `settings` must outlive it.
  Correlation(const PlanPtr& outer, const Settings& settings);

  const Settings& settings() const { return settings_; }
  SharedPlan& outer_rows() { return outer_rows_; }

  bool ReadsOuter(const Expr& expr) const;
  bool ReadsInner(const Expr& expr) const;

  /// The outer columns that the expressions, or those of any node of the plan, read.
  std::vector<Attribute> OuterColumnsOf(std::span<const ExprPtr> exprs) const;
  std::vector<Attribute> OuterColumnsOf(const Plan& plan) const;

  /// Keeps only the rows that also pass these. Each is deterministic, or reads no outer column.
  void Restrict(Decorrelated& rows, std::span<const ExprPtr> conjuncts) const;
  void AddKey(Decorrelated& rows, CorrelatedKey key) const;

  /// The keys and the other conditions.
  std::vector<ExprPtr> Conditions(const Decorrelated& rows) const;

  /// One row for each distinct value of these outer columns: the domain, in Neumann and Kemper's "Unnesting Arbitrary
  /// Queries".
  Decorrelated Domain(std::span<const Attribute> columns);

  ExprPtr Equals(const ExprPtr& left, const ExprPtr& right, bool null_matches_null = false) const;

 private:
  std::vector<Attribute> OuterColumnsAmong(ColumnSet read) const;
  bool TakeAsKey(Decorrelated& rows, const Expr& conjunct) const;

  const Settings& settings_;
  PlanPtr outer_;
  ColumnSet outer_ids_;
  SharedPlan outer_rows_;
};

/// For each outer column that a key compares directly, the inner column that equals it.
Definitions StandIns(const Decorrelated& rows);

std::vector<ExprPtr> SubstituteAll(std::vector<ExprPtr> exprs, const Definitions& definitions);

/// `plan`, giving also `columns`.
PlanPtr WithColumns(const PlanPtr& plan, std::vector<NamedExpr> columns);

PlanPtr MakeJoin(JoinType type, const PlanPtr& left, const PlanPtr& right, std::span<const ExprPtr> conjuncts);

}  // namespace firesteel::core
