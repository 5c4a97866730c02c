#pragma once

#include <optional>
#include <string>

#include "analyzer/expr_binder.h"

namespace firesteel::core {

/// Sets the frame of the one call in `window`, whose keys are bound, and gives its text. Without `written` it is the
/// default frame.
std::string BindFrame(ExprBinder& binder, const std::optional<UnresolvedFrame>& written, Window& window);

}  // namespace firesteel::core
