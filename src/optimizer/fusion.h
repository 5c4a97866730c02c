#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/settings.h"
#include "optimizer/plan_helpers.h"

namespace firesteel::core {

/// Whether the node gives the same rows wherever and however often it runs, and does nothing else.
bool IsRepeatable(const Plan& node);

/// One plan, with new column ids, from which the rows of several can be picked.
struct Fusion {
  struct Member {
    Definitions columns;        ///< The fused column for each of its own.
    std::vector<ExprPtr> mask;  ///< The conjuncts that its rows pass. None can fail.
  };

  PlanPtr plan;
  std::vector<Member> members;
};

/// Fuses plans of repeatable nodes that differ only in their columns and filters. It gives nothing where the fused plan
/// would compute a row that none of them does, could raise an error that none of them does, or would skip less of a
/// table.
std::optional<Fusion> Fuse(std::span<const PlanPtr> plans, const Settings& settings);

}  // namespace firesteel::core
