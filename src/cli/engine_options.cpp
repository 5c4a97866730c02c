#include "cli/engine_options.h"

#include "base/memory.h"
#include "session/session.h"

namespace firesteel::core {

Settings ApplyEngineOptions(const EngineOptions& options) {
  Settings settings;
  for (const std::string_view entry : options.settings) {
    const size_t equals = entry.find('=');
    if (equals == 0 || equals == std::string_view::npos) FailInvalidSetting("--conf", entry, "KEY=VALUE");
    settings.Set(entry.substr(0, equals), entry.substr(equals + 1));
  }
  if (options.memory) {
    const int64_t bytes = ParseSetting<ByteSize>("--memory", *options.memory).bytes;
    if (bytes <= 0) FailInvalidSetting("--memory", *options.memory, "a size above zero");
    MemoryBudget::SetLimit(static_cast<size_t>(bytes));
  }
  if (const auto url = options.master ? options.master : settings.Find("spark.master")) ApplyMasterUrl(*url, settings);
  return settings;
}

}  // namespace firesteel::core
