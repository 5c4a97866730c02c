#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "base/query_context.h"
#include "scheduler/job_status.h"

namespace firesteel::core {

/// Where jobs show their status and can be cancelled, whether they run on threads or on a cluster. Thread-safe.
class JobBoard {
 private:
  struct Record {
    JobStatus status;
    QueryContext* context = nullptr;  ///< While it runs.
  };

 public:
  /// A job from its start to its end. It succeeded unless it was marked as failed.
  class Entry {
   public:
    Entry(JobBoard& board, JobLabels labels, QueryContext& context);
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry();

    const JobLabels& labels() const { return record_->status.labels; }

    /// Gives the stage's id, by which the rest name it.
    int64_t AddStage(std::string name, uint32_t tasks);
    void SetState(int64_t stage, RunState state);
    void StartAttempt(int64_t stage);
    void EndAttempt(int64_t stage, AttemptStatus attempt);

    /// It neither succeeded nor failed: it was no longer needed.
    void DropAttempt(int64_t stage);
    void MarkFailed();

   private:
    StageStatus& Find(int64_t stage);

    JobBoard& board_;
    Record* record_ = nullptr;  ///< Guarded by the board's mutex.
  };

  /// Cancels the running jobs that pass the test.
  void Cancel(const std::function<bool(const JobLabels& labels)>& test);

  /// While `run` runs, Cancel() takes `query` for a job with these labels.
  void RunCancellably(const JobLabels& labels, QueryContext& query, const std::function<void()>& run);

  /// The running jobs and the last thousand, oldest first.
  std::vector<JobStatus> Jobs() const;

  /// Of all jobs so far.
  Traffic TotalTraffic() const;

 private:
  mutable std::mutex mutex_;
  std::map<int64_t, Record> jobs_;
  std::map<QueryContext*, JobLabels> queries_;
  Traffic traffic_;
  int64_t next_job_ = 0;
  int64_t next_stage_ = 0;
};

}  // namespace firesteel::core
