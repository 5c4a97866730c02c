#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "scheduler/attempt.h"
#include "scheduler/cluster/stage.h"
#include "scheduler/job_board.h"
#include "scheduler/rdd_node.h"

namespace firesteel::core {

class Job;

struct JobRequest {
  RddPtr rdd;
  std::optional<std::vector<uint32_t>> partitions;  ///< All, if it is not set.
  JobLabels labels;

  /// Throws if one does not exist.
  std::vector<uint32_t> ChosenPartitions() const;
};

/// Runs the jobs of one SparkContext, and holds its broadcasts. Thread-safe: jobs may run at the same time.
class JobScheduler : public JobBoard, public TaskSite {
 public:
  /// Gets each update of an accumulator exactly once, one call at a time, from any thread, before its job returns.
  using UpdateCallback = std::function<void(int64_t accumulator, std::string update)>;
  using ResultCallback = std::function<void(uint32_t partition, Buffer block)>;

  explicit JobScheduler(UpdateCallback on_update) : on_update_(std::move(on_update)) {}

  /// Runs the shuffles that are missing and then the chosen partitions, on the cluster or the threads of `context`.
  /// `emit` gets the blocks of tasks that succeeded, in the order of the request, one call at a time, from any thread.
  ///
  /// A task that has used up its attempts may cancel `context`, and its last error is thrown as it is. So each job
  /// needs a context of its own. Cancelling that ends the job with kCancelled.
  void Run(const JobRequest& request, QueryContext& context, const ResultCallback& emit);

  /// Computes `rdd` now, keeps its blocks in memory or the scratch folder, and forgets its lineage.
  void CheckpointLocally(const RddPtr& rdd, const JobLabels& labels, QueryContext& context);

  int64_t AddBroadcast(Buffer bytes);
  void RemoveBroadcast(int64_t id);
  Buffer FindBroadcast(int64_t id) const override;

  /// The id of each broadcast's blob.
  std::map<int64_t, int64_t> ShipBroadcasts(Cluster& cluster);

  const UpdateCallback& on_update() const { return on_update_; }
  void Commit(int64_t accumulator, std::string update) override;

 private:
  friend class Job;

  struct Broadcast {
    Buffer bytes;
    BlobPtr blob;  ///< Once a job has run on a cluster.
  };

  std::mutex updating_;
  const UpdateCallback on_update_;
  std::atomic<int64_t> next_attempt_ = 0;

  mutable std::mutex mutex_;  ///< Guards what follows.
  std::map<int64_t, Broadcast> broadcasts_;
  int64_t next_broadcast_ = 0;
};

}  // namespace firesteel::core
