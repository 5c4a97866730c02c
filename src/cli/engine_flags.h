#pragma once

#include <CLI/CLI.hpp>

#include "cli/engine_options.h"

namespace firesteel::core {

inline constexpr int kUsageExitCode = 2;

inline void AddEngineOptions(CLI::App& command, EngineOptions& options) {
  command.add_option("--master", options.master, "local[N] for N threads, or a cluster; the default is all cores")
      ->type_name("URL");
  command.add_option("--conf", options.settings, "A Spark setting; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  command.add_option("--memory", options.memory, "The memory budget, such as 512m or 4g")->type_name("SIZE");
}

}  // namespace firesteel::core
