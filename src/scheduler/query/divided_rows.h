#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "scheduler/query/task_plan.h"

namespace firesteel::core {

/// One task's share of some rows.
struct Piece {
  /// What users see. It never descends, and a partition may have several pieces or none.
  uint32_t partition = 0;
  std::vector<Filling> fillings;
};

/// Tells that each piece has exactly the rows that a shuffle by hash would put in some partitions.
struct Clustering {
  std::vector<ColumnSet> keys;     ///< For each key, the columns that hold it. Empty if nothing is known.
  std::vector<IndexRange> ranges;  ///< For each piece.

  /// Whether rows that are equal in `exprs` are in one piece.
  bool Groups(std::span<const ExprPtr> exprs) const;

  /// Whether `exprs` are the keys, in their order.
  bool IsBy(std::span<const ExprPtr> exprs) const;

  /// Adds to each key the column that its expression is, if it is one.
  void AddColumns(std::span<const ExprPtr> exprs);
};

/// Rows that no task has computed yet: a fragment, and what each task would fill it with. The order of the rows is that
/// of the pieces, of which there is at least one.
struct DividedRows {
  PlanPtr plan;
  std::vector<Piece> pieces;
  uint32_t partitions = 1;
  Clustering clustering;
  uint64_t table_bytes = 0;   ///< That the tasks will scan, for the progress of the query.
  double estimated_rows = 0;  ///< Only for EXPLAIN.

  /// Has each task pass its rows through `node`, in place of that one's only input.
  DividedRows Then(const Plan& node) &&;

  template <typename T>
  DividedRows ThenMake(T payload) && {
    return std::move(*this).Then(*MakePlan(std::move(payload), {plan}));
  }

  /// Makes `above`, which reads `plan`, the fragment.
  void Extend(PlanPtr above);
};

}  // namespace firesteel::core
