#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/settings.h"

namespace firesteel::core {

/// Call on finding a temporary view, function or variable. Throws if a permanent view or function is being defined.
void CheckMayUseTemporary(std::string_view kind, std::span<const std::string> name, const Settings& settings);

}  // namespace firesteel::core
