#pragma once

#include <vector>

#include "base/settings.h"
#include "plan/plan_nodes.h"

namespace firesteel::core {

/// Where the conjuncts on and above a join belong.
struct JoinFilters {
  Join join;
  std::vector<ExprPtr> left;
  std::vector<ExprPtr> right;
  std::vector<ExprPtr> above;
};

/// `node` is a Join with a deterministic condition, and `conjuncts` filter its rows. An outer join stops keeping the
/// unmatched rows that they would drop, and what is known of one side's keys is applied to the other's too.
JoinFilters PlaceJoinFilters(const Plan& node, const std::vector<ExprPtr>& conjuncts, const Settings& settings);

}  // namespace firesteel::core
