#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/memory.h"
#include "base/settings.h"
#include "scheduler/storage_level.h"

// Work for a cluster, as data. A stage is a set of tasks that run one program. Their outputs either go to the driver,
// or stay on the executors for later stages to read: that is all that a shuffle is, and all that a cache is.
namespace firesteel::core {

class Cluster;
class Stage;
using StagePtr = std::shared_ptr<const Stage>;

/// Bytes of the driver that tasks can read: a broadcast. Each executor gets them once, and frees them when this goes.
class Blob {
 public:
  Blob(std::shared_ptr<Cluster> cluster, int64_t id) : cluster_(std::move(cluster)), id_(id) {}
  Blob(const Blob&) = delete;
  Blob& operator=(const Blob&) = delete;
  ~Blob();

  int64_t id() const { return id_; }

 private:
  const std::shared_ptr<Cluster> cluster_;
  const int64_t id_;
};
using BlobPtr = std::shared_ptr<const Blob>;

struct StageInput {
  StagePtr stage;
  /// Whether a task needs only the outputs that its `reads` name, as of a cache. Then only those are computed.
  bool is_narrow = false;
};

/// What one task of an input left.
struct TaskOfInput {
  uint32_t input = 0;
  uint32_t task = 0;
};

struct TaskSpec {
  std::string argument;  ///< Travels with each attempt.
  /// The task waits up to spark.locality.wait for the executor that has the first of these.
  std::vector<TaskOfInput> reads;
};

/// A task need not be deterministic. When a lost output is computed again and its bytes differ, everything that was
/// computed from it is computed again too.
struct StageSpec {
  std::string name;  ///< For people.
  std::string kind;  ///< Of its program: see StageKind in stage_task.h.
  std::string code;  ///< What the program is loaded from, once on each executor.
  Settings settings;
  std::vector<TaskSpec> tasks;
  std::vector<StageInput> inputs;
  std::vector<BlobPtr> blobs;  ///< Kept alive, and sent ahead if they are small. A task may ask for any other too.

  /// The partitions that each task divides its output among. If 0, the output goes to the driver.
  uint32_t partitions = 0;
  /// Outputs are kept in memory until the budget runs short, and then in a scratch file. Only `use_memory` matters.
  StorageLevel level;
  /// With LZ4, unless spark.shuffle.compress is off. Leave it out where blocks are compact already.
  bool compresses = true;

  /// Gets what one attempt of each task gave to StageTask::Update(), however often the task runs. It is called before
  /// the job that ran the task returns, one call at a time, on the thread of any job.
  std::function<void(uint32_t task, int64_t key, std::string update)> on_update;
};

/// What the tasks of a stage wrote, before compression. It is measured when each first succeeds, so it is only a
/// guide to what a later stage will read.
struct StageSizes {
  uint64_t rows = 0;
  uint64_t bytes = 0;
  std::vector<uint64_t> task_bytes;
  std::vector<uint64_t> partition_bytes;  ///< Up to 1% too large, and 0 only if nothing was written.
};

/// Made by Cluster::NewStage(). It keeps its inputs alive, so that lost outputs can be computed again. Its outputs are
/// freed with it.
class Stage {
 public:
  Stage(std::shared_ptr<Cluster> cluster, int64_t id, StageSpec spec)
      : cluster_(std::move(cluster)), id_(id), spec_(std::move(spec)) {}
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage();

  int64_t id() const { return id_; }
  const StageSpec& spec() const { return spec_; }
  uint32_t task_count() const { return static_cast<uint32_t>(spec_.tasks.size()); }

  StageSizes Sizes() const;

  /// The tasks whose outputs are on a live executor at this moment.
  uint32_t AvailableOutputs() const;

  /// For a cache that is no longer wanted, while later stages still hold it. What is read again is computed again.
  void FreeOutputs() const;

  /// Lets go of its inputs, if it is complete and no job is using it. A job that needs a lost output then fails.
  void ForgetInputs() const;

 private:
  const std::shared_ptr<Cluster> cluster_;
  const int64_t id_;
  mutable StageSpec spec_;  ///< Only its inputs change, under the cluster's lock.
};

}  // namespace firesteel::core
