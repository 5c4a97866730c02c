#pragma once

#include "plan/plan.h"

namespace firesteel::core {

/// Whether computing `expr` takes a trip to a Python worker.
bool CallsPython(const Expr& expr);

/// Moves every call of a Python function into the nodes that run it. No plan can run without this step, optimised or
/// not.
PlanPtr ExtractPythonCalls(const PlanPtr& plan);

}  // namespace firesteel::core
