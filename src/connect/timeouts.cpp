#include "connect/timeouts.h"

namespace firesteel::core {

bool TimeoutSetting::HasPassed(Moment since, const Settings& settings) const {
  using std::chrono::milliseconds;
  const milliseconds timeout = Of(settings);
  return timeout.count() > 0 && std::chrono::floor<milliseconds>(Moment::clock::now() - since) >= timeout;
}

}  // namespace firesteel::core
