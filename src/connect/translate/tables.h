#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "connect/translate/translation.h"
#include "scheduler/storage_level.h"

namespace spark::connect {
class StorageLevel;
}  // namespace spark::connect

namespace firesteel::core {

inline constexpr ErrorClass kNeedsTable{"_LEGACY_ERROR_TEMP_1312", "0A000", ErrorKind::kAnalysis};

/// Runs a command, after which no earlier analysis is reused.
StatementResult RunStatement(const PlanPtr& statement, const Translation& translation);

StorageLevel StorageLevelFromProto(const pb::StorageLevel& level);

/// From a map field, ordered by key.
template <typename Map>
std::vector<Option> OptionsFromProto(const Map& map) {
  std::vector<Option> options;
  for (const auto& [key, value] : map) options.push_back({.key = key, .value = value});
  std::ranges::sort(options, {}, &Option::key);
  return options;
}

}  // namespace firesteel::core
