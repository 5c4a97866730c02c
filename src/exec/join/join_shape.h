#pragma once

#include <cstdint>
#include <vector>

#include "plan/plan_nodes.h"

namespace firesteel::core {

/// Which rows of one side a join gives on their own, without a partner from the other side.
enum class LoneRows : uint8_t { kNone, kMatched, kUnmatched };

/// A Join node in terms of the side that is held in memory (build) and the side that streams past it (probe).
struct JoinShape {
  /// A side's own columns, then those of its keys that are not among them.
  struct StoredColumns {
    std::vector<ExprPtr> exprs;
    std::vector<size_t> key_places;
  };

  struct Side {
    StoredColumns Stored() const;

    PlanPtr plan;
    std::vector<ExprPtr> keys;
    LoneRows lone_rows = LoneRows::kNone;
  };

  explicit JoinShape(const Plan& node);

  /// The columns of both sides in the order of the node's output.
  template <typename Column>
  std::vector<Column> InOutputOrder(std::vector<Column> probe_columns, std::vector<Column> build_columns) const {
    if (build_is_left) probe_columns.swap(build_columns);
    probe_columns.insert(probe_columns.end(), build_columns.begin(), build_columns.end());
    return probe_columns;
  }

  Side build;
  Side probe;
  bool build_is_left = false;
  bool gives_pairs = true;              ///< False for semi and anti joins.
  std::vector<bool> null_matches_null;  ///< For each key.
  ExprPtr residual;                     ///< What the keys leave of the condition. May be null.
  ExprPtr probe_test;  ///< The leading conjuncts of the residual that read only the probe side. May be null.
};

}  // namespace firesteel::core
