#pragma once

#include "plan/node.h"

namespace firesteel::core {

/// NewColumnId() will not give `id`, which may come from another process.
void ReserveColumnId(ColumnId id);

}  // namespace firesteel::core
