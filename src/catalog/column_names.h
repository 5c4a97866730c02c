#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace firesteel::core {

/// The parts of a name given to col(). Splits at dots outside backticks. Unlike a name in SQL, a part may hold any
/// other character unquoted.
std::vector<std::string> SplitColumnName(std::string_view name);

}  // namespace firesteel::core
