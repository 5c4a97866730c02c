#pragma once

#include <optional>
#include <span>
#include <vector>

#include "optimizer/subqueries/correlation.h"

// Ways to tell whether an outer row has a partner without comparing it with every row.
namespace firesteel::core {

/// Some row passes a lone <, > or <> exactly if the least or the greatest does. Gives one row for each key, with those
/// two, or nothing if the conditions are of another kind.
std::optional<Decorrelated> OnlyExtremes(const Decorrelated& rows, const Correlation& correlation);

/// Lists of conjuncts that between them find each pair in which `left` would equal `right` but for NULLs. Each list
/// makes a hash join, or a search among rows that have NULLs.
std::vector<std::vector<ExprPtr>> TestsForUnknownEquality(std::span<const ExprPtr> left, std::span<const ExprPtr> right,
                                                          const Correlation& correlation);

}  // namespace firesteel::core
