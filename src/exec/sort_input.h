#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "exec/executor.h"
#include "plan/plan_nodes.h"

namespace firesteel::core {

/// Which columns to sort by, and how.
struct SortColumns {
  std::vector<size_t> indices;
  std::vector<SortDirection> directions;

  SortColumns First(size_t count) const;
  Selection Sort(std::span<const Vector> columns, size_t rows, size_t threads, const QueryContext& context) const;
};

/// The input of a sort or a window: a plan's columns, then the expressions that the operator needs of each row.
class SortInput {
 public:
  explicit SortInput(PlanPtr plan);

  /// The column that will hold `expr`. Equal expressions share one.
  size_t Require(const ExprPtr& expr);
  SortColumns Require(std::span<const SortKey> keys);

  /// Gives all the columns. Require nothing afterwards.
  const PlanPtr& ExtendedPlan();

 private:
  PlanPtr plan_;
  std::vector<NamedExpr> columns_;
  ExprMap<size_t> indices_;
};

/// Throws if this many rows cannot be numbered by a Selection.
void CheckSortableRows(size_t rows);

}  // namespace firesteel::core
