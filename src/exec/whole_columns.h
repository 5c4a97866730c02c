#pragma once

#include <cstddef>
#include <vector>

#include "base/query_context.h"
#include "column/vector.h"

namespace firesteel::core {

/// All rows of `parts` in one vector, as Concatenate() gives, but on several threads, and freeing each part once it has
/// been copied. A narrow decimal stays narrow, and the bytes of long strings stay where they are.
Vector JoinParts(const DataType& type, std::vector<Vector> parts, size_t threads, const QueryContext& context);

}  // namespace firesteel::core
