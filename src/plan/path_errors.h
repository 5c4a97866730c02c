#pragma once

#include "base/error.h"

namespace firesteel::core {

inline constexpr ErrorClass kPathNotFound{"PATH_NOT_FOUND", "42K03", ErrorKind::kAnalysis};

/// The path exists, but all of its files lie in subfolders that a read leaves out.
inline constexpr ErrorClass kOnlySubfolders{"PATH_NOT_FOUND.ONLY_SUBFOLDERS", "42K03", ErrorKind::kAnalysis};

}  // namespace firesteel::core
