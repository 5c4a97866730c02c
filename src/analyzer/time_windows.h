#pragma once

#include "analyzer/plan_binder.h"

namespace firesteel::core {

/// If a SELECT or withColumns() calls window() or session_window(), the same node over an input that has the windows
/// as a column, which it reads in place of the calls. Else nullptr.
PlanPtr ComputeTimeWindowsBelow(const PlanBinder& query, const Plan& node);

}  // namespace firesteel::core
