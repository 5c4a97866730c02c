#pragma once

#include <span>

namespace firesteel::core {

/// Replaces this process with the Python package's command. `arguments` start with the subcommand's name.
[[noreturn]] void RunPythonCommand(std::span<char* const> arguments);

}  // namespace firesteel::core
