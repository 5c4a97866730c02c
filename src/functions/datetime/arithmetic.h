#pragma once

#include <optional>

#include "functions/function.h"

namespace firesteel::core {

/// Binds "+", "-", "*", "/", "div", "negative" or "abs" over dates, times, timestamps and intervals. Nothing if Spark
/// has no such operation for the arguments' types.
std::optional<ScalarBinding> BindDatetimeArithmetic(const BindRequest& request);

}  // namespace firesteel::core
