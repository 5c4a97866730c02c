#pragma once

#include <cstddef>
#include <vector>

#include "column/key_encoder.h"
#include "functions/function.h"

// An aggregate sees WITHIN GROUP (ORDER BY ...) as more arguments after its own: for each key its value, then whether
// it ascends and whether NULLs come first.
namespace firesteel::core {

inline constexpr size_t kArgumentsPerKey = 3;

inline constexpr ErrorClass kWithinGroupMissing{"INVALID_WITHIN_GROUP_EXPRESSION.WITHIN_GROUP_MISSING", "42K0K",
                                                ErrorKind::kAnalysis};

/// The direction of each key. The first key is the argument `first`.
inline std::vector<SortDirection> WithinGroupDirections(const BindRequest& request, size_t first) {
  std::vector<SortDirection> directions;
  for (size_t key = first; key < request.arguments.size(); key += kArgumentsPerKey) {
    directions.push_back(
        {request.arguments[key + 1].constant().AsBoolean(), request.arguments[key + 2].constant().AsBoolean()});
  }
  return directions;
}

}  // namespace firesteel::core
