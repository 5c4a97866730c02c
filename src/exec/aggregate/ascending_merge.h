#pragma once

#include <memory>
#include <span>

#include "exec/aggregate/group_table.h"

namespace firesteel::core {

/// When the input is sorted by its key, threads share only the groups at the ends of their morsels. This moves those
/// to the first table that has them, so that no key appears twice. It changes nothing, and says so, unless the keys
/// of all tables ascend and few are shared.
bool MergeAscendingTables(std::span<const std::unique_ptr<GroupTable>> tables);

}  // namespace firesteel::core
