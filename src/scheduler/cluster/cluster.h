#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "base/query_context.h"
#include "plan/table.h"
#include "scheduler/cluster/stage.h"
#include "scheduler/cluster/transport.h"
#include "scheduler/job_board.h"

namespace firesteel::core {

class BlobSource;
class BlockSet;
class Scheduler;

struct JobOptions {
  JobLabels labels;
  JobBoard* board = nullptr;  ///< Where its status is shown, if not on the cluster's own.
};

struct ExecutorStatus {
  ExecutorInfo info;
  uint32_t active_tasks = 0;
  uint64_t completed_tasks = 0;
  uint64_t failed_attempts = 0;
};

/// The driver's side of a cluster. Thread-safe: jobs may run at the same time, and the oldest is served first.
///
/// A job blocks its thread. It first runs whatever its stages lack of their inputs, and again whatever is lost on the
/// way. When a task has used up its attempts, the job throws that task's last error. Cancelling `context` ends it with
/// kCancelled.
class Cluster final : public ClusterEvents, public std::enable_shared_from_this<Cluster> {
 public:
  /// Timeouts and heartbeats follow `settings`. Retries, locality and speculation follow those of each stage.
  static std::shared_ptr<Cluster> Start(const Settings& settings, std::unique_ptr<Transport> transport);
  ~Cluster() override;

  /// Destroys the transport now, although stages may still refer to the cluster. Jobs fail from then on.
  void Stop();

  /// Nothing runs yet.
  StagePtr NewStage(StageSpec spec);
  BlobPtr NewBlob(Buffer bytes);

  /// One block of bytes of a sealed set, which stays free to spill.
  BlobPtr NewBlob(std::shared_ptr<const BlockSet> blocks, size_t block);

  /// A job that leaves all outputs of `stages` on the executors.
  void Complete(std::span<const StagePtr> stages, QueryContext& context, const JobOptions& options = {});

  /// A job for a stage whose output goes to the driver. `emit` gets the blocks of one attempt of each task, in the
  /// order of the tasks, on this thread. If the stage has inputs, which may be lost and change, it gets none until all
  /// are there. Blocks that wait spill when memory runs short.
  using ResultCallback = std::function<Flow(uint32_t task, Buffer block)>;
  void Collect(const StagePtr& stage, QueryContext& context, const ResultCallback& emit,
               const JobOptions& options = {});

  /// Gives attempts that were given up a few seconds to stop, so that the files they wrote can be removed after them.
  void AwaitAbandonedAttempts() const;

  /// The live ones.
  std::vector<ExecutorStatus> Executors() const;
  uint32_t TotalCores() const;
  JobBoard& board() const { return *board_; }

  void OnAdded(ExecutorInfo executor) override;
  void OnMessage(ExecutorId executor, std::string_view message) override;
  void OnLost(ExecutorId executor, std::string_view reason) override;
  void OnClosed(std::string_view reason) override;

 private:
  friend class Blob;
  friend class Stage;
  class RunningJob;

  Cluster(const Settings& settings, std::unique_ptr<Transport> transport);

  std::unique_ptr<JobBoard> board_;
  std::unique_ptr<BlobSource> blobs_;
  std::unique_ptr<Transport> transport_;
  std::atomic<int64_t> next_stage_ = 0;
  std::mutex submitting_;  ///< So that no list of files replaces a newer one.
  std::mutex updating_;    ///< Held while updates are handed over.

  mutable std::mutex mutex_;
  std::unique_ptr<Scheduler> scheduler_;  ///< Guarded by mutex_.
};

/// Above 0, queries run on a cluster of so many one-core executors inside this process (in_process_cluster.h).
inline const Setting<int64_t> kInProcessExecutors{"spark.firesteel.test.executors", "0"};

/// Makes `cluster`, which may be null, the one that this process is the driver of.
void SetCluster(std::shared_ptr<Cluster> cluster);

/// Where a query with these settings runs. nullptr means this process's threads, as it always does inside a task.
std::shared_ptr<Cluster> FindCluster(const Settings& settings);

}  // namespace firesteel::core
