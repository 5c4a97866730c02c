#pragma once

#include <string_view>

#include "plan/plan_nodes.h"

namespace firesteel::core {

/// Reads any of the spellings that DataFrame.join takes, such as "left_outer". Throws for others.
JoinType ParseJoinType(std::string_view how);

}  // namespace firesteel::core
