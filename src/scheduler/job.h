#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <span>
#include <vector>

#include "scheduler/attempt.h"
#include "scheduler/job_scheduler.h"
#include "scheduler/retries.h"
#include "scheduler/shuffle.h"

namespace firesteel::core {

/// A job from its start to its end, for callers that do more with a partition than JobScheduler::Run does. Call
/// RunShuffles(), and then RunTasks(), or RunTask() from threads of your own. It succeeded unless one of them threw.
class Job {
 public:
  /// One attempt at the task for the partition at `index` in the request. It must leave nothing behind if it throws.
  using Work = std::function<void(size_t index, Attempt& attempt)>;

  Job(JobScheduler& scheduler, const JobRequest& request, QueryContext& context);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  std::span<const uint32_t> partitions() const { return partitions_; }

  void RunShuffles();

  /// `after` is called for each task that has succeeded, on its thread.
  void RunTasks(const Work& work, const std::function<void(size_t index)>& after = nullptr);

  void RunTask(size_t index, const Work& work);

 private:
  void FindShuffles(const RddNode& rdd, std::set<const RddNode*>& seen);
  void RunInTurn(size_t count, const std::function<void(size_t index)>& run);
  void RunAttempts(size_t stage, uint32_t partition, const std::function<void(Attempt&)>& work);
  void RunAttempt(size_t stage, Attempt& attempt, const std::function<void(Attempt&)>& work);

  JobScheduler& scheduler_;
  QueryContext& context_;
  const RetryLimits limits_;
  std::vector<uint32_t> partitions_;
  JobBoard::Entry entry_;
  std::vector<std::shared_ptr<const Shuffle>> shuffles_;  ///< Of every stage but the last.
  std::vector<int64_t> stages_;                           ///< Their ids on the board.
};

}  // namespace firesteel::core
