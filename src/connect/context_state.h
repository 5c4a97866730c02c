#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "connect/client_session.h"
#include "scheduler/job_scheduler.h"

// What an engine that a program launched keeps for that program's one SparkContext.
namespace firesteel::core {

/// Throws on a shared server, whose clients have no SparkContext and may not change its static settings.
void CheckLaunched(const ClientSession& client);

/// Gives a session the settings that a program can give only as it starts. Answers with the number of threads.
size_t ConfigureLaunched(ClientSession& client, Settings settings);

/// The context's own session. It has the settings and the Python workers of RDD jobs, and a ContextState.
std::shared_ptr<ClientSession> ContextSession();

/// Thread-safe.
class ContextState final : public SessionState {
 public:
  ContextState();

  const std::shared_ptr<JobScheduler>& scheduler() const { return scheduler_; }

  /// Keeps `rdd` until the id that it gets is released.
  int64_t Add(RddPtr rdd);
  RddPtr Find(int64_t id) const;
  void Release(int64_t id);

  /// The pickles of what tasks have added to accumulators since the last call, one after another.
  std::string TakeUpdates();

 private:
  struct Updates {
    std::mutex mutex;
    std::string pickles;
  };

  /// The scheduler shares it, and a DataFrame of another session may keep the scheduler.
  const std::shared_ptr<Updates> updates_ = std::make_shared<Updates>();
  std::shared_ptr<JobScheduler> scheduler_;

  mutable std::mutex mutex_;  ///< Guards what follows.
  std::map<int64_t, RddPtr> rdds_;
  int64_t last_id_ = 0;
};

}  // namespace firesteel::core
