#pragma once

#include <vector>

#include "optimizer/fusion.h"
#include "optimizer/size_estimates.h"

namespace firesteel::core {

/// A join that wants only one of this many values of a key leaves few rows.
inline constexpr double kFewKeys = 50;

struct NarrowedScans {
  Inputs scans;   ///< Each with its filter.
  Fusion fusion;  ///< Has only those of their rows that the join wants.
};

/// Finds scans of one table that inner joins match, by the same column, with a few rows of another: a table and a
/// correlated aggregate of it, for one. A single scan, with a semi join to those few rows, can serve them all.
std::vector<NarrowedScans> FindNarrowedScans(const PlanPtr& plan, SizeEstimator& sizes, const Settings& settings);

}  // namespace firesteel::core
