#pragma once

#include "base/settings.h"
#include "plan/plan.h"

namespace firesteel::core {

/// On a cluster, puts a BroadcastHint on each build side that has been chosen so far, which a user did.
PlanPtr MarkBroadcastHints(const PlanPtr& plan, const Settings& settings);

}  // namespace firesteel::core
