#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/plan_nodes.h"

namespace firesteel::core {

/// A table of WITH RECURSIVE. Its input is the query, which may read the table itself.
struct UnresolvedRecursion {
  static constexpr std::string_view kName = "UnresolvedRecursion";
  std::string name;
  std::vector<std::string> columns;  ///< May be empty.
  std::optional<int64_t> max_levels;
};

/// Gives the rows of its first input, and then those of its second, again and again until that gives none. In the
/// second, ReadShared with this id gives the rows of the level before. Both inputs have the types of `columns`.
struct Recursion {
  static constexpr std::string_view kName = "Recursion";
  int64_t id = 0;
  std::vector<Attribute> columns;
  std::optional<int64_t> max_levels;
  std::optional<int64_t> enough_rows;  ///< Set under a LIMIT, which ends even a recursion that would go on for ever.
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

/// `plan`, of which only the first `rows` rows are wanted. It changes only if it merely passes on Recursions.
PlanPtr LimitRecursion(const PlanPtr& plan, int64_t rows);

}  // namespace firesteel::core
