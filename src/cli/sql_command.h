#pragma once

#include <optional>
#include <string>

#include "cli/engine_options.h"
#include "cli/result_writer.h"

namespace firesteel::core {

struct SqlOptions {
  std::optional<std::string> text;
  std::optional<std::string> file;
  ResultFormat format = ResultFormat::kTable;
  EngineOptions engine;
};

/// `firesteel sql`. A script stops at its first error, which is thrown.
void RunSqlCommand(const SqlOptions& options);

}  // namespace firesteel::core
