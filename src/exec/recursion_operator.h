#pragma once

#include <cstdint>
#include <functional>

#include "base/settings.h"
#include "plan/plan.h"

namespace firesteel::core {

/// Runs `step` on the rows of the level before, keeps its rows, and gives their number.
using RunLevel = std::function<uint64_t(const PlanPtr& step)>;

/// Runs the levels of a Recursion that follow its first input, until one is empty or a limit is reached.
void RunLevels(const Plan& node, uint64_t first_rows, const Settings& settings, const RunLevel& run_level);

}  // namespace firesteel::core
