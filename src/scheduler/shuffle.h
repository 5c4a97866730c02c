#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "scheduler/block_set.h"
#include "scheduler/rdd_stages.h"

namespace firesteel::core {

/// Holds the output of each map task, in memory until the budget runs short and then in one scratch file.
class Shuffle final : public Recipe {
 public:
  Shuffle(RddPtr input, uint32_t partitions);

  const RddNode& input() const { return *inputs().front(); }
  bool is_complete() const { return missing_ == 0; }

  /// Requires that it is complete.
  Flow Compute(uint32_t partition, Attempt& attempt, const BlockCallback& emit) const override;

  ShippedRecipe Ship(RddStages& stages) const override;

  /// One job at a time runs the map tasks. Hold this around the two below.
  std::unique_lock<std::timed_mutex> WaitToWrite(const QueryContext& context) const;

  /// The map tasks that have not succeeded yet. A job that failed leaves those that did.
  std::vector<uint32_t> MissingTasks() const;

  /// Changes nothing unless it succeeds.
  void RunMapTask(uint32_t task, Attempt& attempt) const;

 private:
  const uint32_t partitions_;
  mutable std::timed_mutex writing_;
  mutable std::shared_ptr<ScratchFile> file_;
  mutable std::vector<BlockSet::Lease> outputs_;
  mutable std::atomic<size_t> missing_;

  /// For each partition, the map tasks that wrote to it: of very many, most have nothing for it.
  mutable std::vector<std::set<uint32_t>> writers_;
  mutable std::mutex noting_writers_;

  mutable StageSlot on_cluster_;
};

}  // namespace firesteel::core
