#include "base/query_context.h"

#include <algorithm>
#include <utility>

#include "base/threads.h"

namespace firesteel::core {
namespace {

constexpr int64_t kMaxThreads = 1024;

size_t ThreadsFor(const Settings& settings) {
  const int64_t threads = settings.Get(kThreads);
  return threads > 0 ? std::min(threads, kMaxThreads) : AvailableCores();
}

}  // namespace

QueryContext::QueryContext(Settings settings) : settings_(std::move(settings)), threads_(ThreadsFor(settings_)) {}

double QueryContext::Progress() const {
  const auto expected = static_cast<double>(expected_work_.load(std::memory_order_relaxed));
  const auto completed = static_cast<double>(completed_work_.load(std::memory_order_relaxed));
  return expected == 0 ? 0 : std::min(1.0, completed / expected);
}

}  // namespace firesteel::core
