#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "functions/strings/binary_style.h"

namespace firesteel::core {

/// The bytes that AppendBinary would print as `text`, whose brackets may be missing. Nothing if there are none.
std::optional<std::string> ParseBinary(std::string_view text, BinaryStyle style);

}  // namespace firesteel::core
