#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "base/settings.h"

namespace firesteel::core {

using Moment = std::chrono::steady_clock::time_point;

/// A time such as "500ms", "30s" or "2h". One that is not above zero never passes.
class TimeoutSetting : public Setting<std::string> {
 public:
  TimeoutSetting(std::string_view key, std::string_view default_text);

  bool HasPassed(Moment since, const Settings& settings) const;
};

}  // namespace firesteel::core
