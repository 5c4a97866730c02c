#pragma once

#include "plan/plan.h"

namespace firesteel::core {

/// Whether every expression of this one node is.
bool IsDeterministic(const Plan& node);

/// False where the plan's shape leaves it open.
bool HasAtMostOneRow(const Plan& plan);

}  // namespace firesteel::core
