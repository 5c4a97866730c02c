#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "scheduler/block_set.h"
#include "scheduler/rdd_node.h"

namespace firesteel::core {

/// Where a task runs: in the driver, or on an executor of a cluster. Thread-safe.
class TaskSite {
 public:
  virtual ~TaskSite() = default;
  virtual void Commit(int64_t accumulator, std::string update) = 0;
  virtual Buffer FindBroadcast(int64_t id) const = 0;

 protected:
  [[noreturn]] static void FailDestroyed(int64_t broadcast);
};

/// One try at a task: what the recipes that it runs share. Thread-safe.
class Attempt {
 public:
  struct Counters {
    std::atomic<uint64_t> input = 0;
    std::atomic<uint64_t> shuffle_read = 0;
    std::atomic<uint64_t> shuffle_written = 0;
  };

  Attempt(TaskSite& site, QueryContext& context, const TaskIdentity& identity, Counters& counters)
      : site_(site), context_(context), identity_(identity), counters_(counters) {}

  /// For work that stands even if the rest of this attempt fails, and so has updates of its own.
  Attempt Part() const { return {site_, context_, identity_, counters_}; }

  TaskSite& site() const { return site_; }
  QueryContext& context() const { return context_; }
  const TaskIdentity& identity() const { return identity_; }
  Counters& counters() const { return counters_; }

  /// Updates of accumulators are held back until they are committed.
  void Update(int64_t accumulator, std::string update);
  void CommitUpdates();

  /// All blocks of a partition of `rdd`, as partition 0 of a sealed set.
  BlockSet::Lease Keep(const RddNode& rdd, uint32_t partition, std::shared_ptr<ScratchFile> file);

 private:
  TaskSite& site_;
  QueryContext& context_;
  const TaskIdentity& identity_;
  Counters& counters_;

  std::mutex mutex_;
  std::vector<std::pair<int64_t, std::string>> updates_;
};

/// The blocks that `produce` gives, as partition 0 of a sealed set.
BlockSet::Lease KeepBlocks(StorageLevel level, std::shared_ptr<ScratchFile> file,
                           const std::function<void(const BlockCallback&)>& produce);

Flow ReadKept(const BlockSet& blocks, uint32_t partition, const Attempt& attempt, const BlockCallback& emit);

/// Gives partition 0 of each set.
std::shared_ptr<const Recipe> MakeKeptRecipe(std::vector<BlockSet::Lease> partitions);

}  // namespace firesteel::core
