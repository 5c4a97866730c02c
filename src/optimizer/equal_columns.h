#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "plan/plan_nodes.h"

namespace firesteel::core {

/// The columns that the conjuncts of a join graph make equal. With a = b and b = c, a may be joined to c first.
class EqualColumns {
 public:
  explicit EqualColumns(std::span<const ExprPtr> conjuncts);

  /// The equalities that follow but are not written. A class of very many columns has none.
  const std::vector<ExprPtr>& implied() const { return implied_; }

  std::vector<ColumnSet> AllClasses() const;

  /// All columns that equal those of `equality`.
  ColumnSet ClassOf(const Expr& equality) const;

  /// Conjuncts that say the same, with one equality for each class that both sides of a join in `tree` have.
  std::vector<ExprPtr> ConjunctsFor(const PlanPtr& tree, const Inputs& relations) const;

 private:
  /// Disjoint sets of columns.
  class Classes {
   public:
    ColumnId RootOf(ColumnId id) const;
    /// Whether its columns were in two classes.
    bool Unite(const Expr& equality);

   private:
    std::unordered_map<ColumnId, ColumnId> parents_;
  };

  void AddImplied(std::span<const ExprPtr> members, const Expr& model);
  void AddEqualities(const PlanPtr& tree, const Inputs& relations, Classes& united, std::vector<ExprPtr>& chosen) const;

  Classes classes_;
  std::vector<ExprPtr> written_;  ///< Equalities of two columns.
  std::vector<ExprPtr> implied_;
  std::vector<ExprPtr> others_;
};

}  // namespace firesteel::core
