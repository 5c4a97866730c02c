#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "scheduler/job_scheduler.h"
#include "session/session.h"

namespace firesteel::detail {

/// What the DataFrames of RDDs keep alive. It does not hold the session, whose views may hold it.
class Scheduler : public core::JobScheduler {
 public:
  Scheduler();
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  /// Forgets the values of its broadcasts.
  ~Scheduler() override;
};

struct ContextState {
  std::shared_ptr<core::Session> session;
  std::shared_ptr<Scheduler> scheduler = std::make_shared<Scheduler>();

  std::mutex mutex;
  std::string checkpoint_folder;  ///< Guarded by mutex.

  /// For a job. Throws inside a task.
  std::unique_ptr<core::QueryContext> NewQuery() const;
};

/// What setJobGroup() said on this thread.
core::JobLabels& LabelsOfThisThread();

}  // namespace firesteel::detail
