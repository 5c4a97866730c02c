#pragma once

#include <string_view>

#include "base/settings.h"
#include "plan/plan.h"

// Checks for bugs in the analyzer and the optimizer. A failure is an internal error that names `stage`.
namespace firesteel::core {

/// Validates each plan after analysis and after every rule of the optimizer.
inline const Setting<bool> kValidatePlans{"spark.firesteel.test.validatePlans", "false"};

/// Every node is resolved, reads only columns that its inputs give, with their types, and defines ids of its own.
void ValidatePlan(const Plan& plan, std::string_view stage);

/// `after` is valid too, and has the columns of `before`.
void ValidateRewrite(const Plan& before, const Plan& after, std::string_view stage);

}  // namespace firesteel::core
