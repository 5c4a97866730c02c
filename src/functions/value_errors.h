#pragma once

#include "base/error.h"

// Conditions that functions of several families raise.
namespace firesteel::core {

inline constexpr ErrorClass kInvalidIndex{"INVALID_ARRAY_INDEX", "22003", ErrorKind::kIndexOutOfBounds};
inline constexpr ErrorClass kInvalidLength{"INVALID_PARAMETER_VALUE.LENGTH", "22023", ErrorKind::kRuntime};
inline constexpr ErrorClass kArgumentNotConstant{"NON_FOLDABLE_ARGUMENT", "42K08", ErrorKind::kAnalysis};

}  // namespace firesteel::core
