#pragma once

#include <span>
#include <string>

#include "analyzer/plan_binder.h"

namespace firesteel::core {

/// The table of a WITH clause around here that has this name, or nullptr.
const Relation* FindCommonTable(const PlanBinder& query, std::span<const std::string> name);

}  // namespace firesteel::core
