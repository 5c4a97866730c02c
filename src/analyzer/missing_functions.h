#pragma once

#include <string_view>

namespace firesteel::core {

/// Throws, naming what to use instead, if Spark has a function of this lower-case name that Firesteel leaves out.
void RejectMissingFunction(std::string_view name);

}  // namespace firesteel::core
