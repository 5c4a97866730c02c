#pragma once

#include <chrono>

#include "base/duration_setting.h"

namespace firesteel::core {

using Moment = std::chrono::steady_clock::time_point;

/// A time that is not above zero never passes.
class TimeoutSetting : public DurationSetting {
 public:
  using DurationSetting::DurationSetting;

  bool HasPassed(Moment since, const Settings& settings) const;
};

}  // namespace firesteel::core
