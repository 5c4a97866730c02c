#pragma once

#include "plan/node.h"

namespace firesteel::core {

/// Ids from here on are not counted out, but derived from others.
inline constexpr uint64_t kFirstDerivedColumnId = uint64_t{1} << 62U;

/// NewColumnId() will not give `id`, which may come from another process.
void ReserveColumnId(ColumnId id);

}  // namespace firesteel::core
