#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace firesteel::core {

/// The path of the program `name` in the folder of this one.
std::string ProgramBesideThis(std::string_view name);

/// Replaces this process with `program`. Throws if it cannot be run.
[[noreturn]] void HandOverTo(const std::string& program, std::vector<std::string> arguments);

}  // namespace firesteel::core
