#include "session/nested_query.h"

#include <chrono>
#include <condition_variable>
#include <mutex>

namespace firesteel::core {
namespace {

Settings SettingsInBlock(const Session& session, int64_t block) {
  Settings settings = session.NewQuery()->settings();
  settings.Set(kScriptBlock.key(), std::to_string(block));
  return settings;
}

/// Cancelling only sets a flag, because a signal handler does it, so there is nothing to wait on.
void ForwardCancellation(const std::stop_token& stop, const QueryContext* outer, QueryContext* inner) {
  constexpr std::chrono::milliseconds kInterval(20);
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never;
  while (!stop.stop_requested()) {
    if (never.wait_for(lock, stop, kInterval, [&] { return outer->cancelled(); })) {
      inner->Cancel();
      return;
    }
  }
}

}  // namespace

NestedQuery::NestedQuery(const Session& session, const QueryContext& outer, int64_t block)
    : context_(SettingsInBlock(session, block)), watcher_(ForwardCancellation, &outer, &context_) {
  outer.ThrowIfCancelled();
}

}  // namespace firesteel::core
