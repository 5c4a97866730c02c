#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "base/settings.h"

namespace firesteel::core {

/// A time such as "500ms", "30s" or "2h".
class DurationSetting : public Setting<std::string> {
 public:
  /// A number without a unit counts `bare_unit`s, which in Spark differs from one setting to the next.
  DurationSetting(std::string_view key, std::string_view default_text,
                  std::chrono::milliseconds bare_unit = std::chrono::milliseconds(1));

  std::chrono::milliseconds Of(const Settings& settings) const;

 private:
  std::chrono::milliseconds bare_unit_;
};

}  // namespace firesteel::core
