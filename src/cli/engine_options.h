#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/settings.h"

namespace firesteel::core {

/// The flags that every subcommand takes.
struct EngineOptions {
  std::optional<std::string> master;
  std::vector<std::string> settings;  ///< Each is KEY=VALUE.
  std::optional<std::string> memory;
};

/// Sets the memory budget of the process, and gives the settings for its sessions.
Settings ApplyEngineOptions(const EngineOptions& options);

}  // namespace firesteel::core
