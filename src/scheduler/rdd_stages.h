#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "scheduler/cluster/cluster.h"
#include "scheduler/rdd_node.h"

// RDDs on a cluster. The lineage is cut at shuffles and caches, which become stages of their own. All that lies between
// two cuts travels as the code of one stage, and is put together again on each executor.
namespace firesteel::core {

class JobScheduler;

/// Either a recipe that executors load, or else a stage whose outputs they read.
struct ShippedRecipe {
  std::string kind;
  std::string bytes;
  std::vector<BlobPtr> blobs;

  StagePtr stage;
  bool is_shuffle = false;  ///< Partition p is what all its tasks wrote to p, and not what task p wrote.
};

/// A constant of this type tells at start-up how an executor loads one kind of recipe.
class RecipeKind {
 public:
  using Load = std::shared_ptr<const Recipe> (*)(const std::string& bytes, std::vector<RddPtr> inputs);
  RecipeKind(std::string_view kind, Load load);
};

/// Makes the stages of one job. Call it on a deep stack.
class RddStages {
 public:
  RddStages(JobScheduler& scheduler, Cluster& cluster, const Settings& settings)
      : scheduler_(scheduler), cluster_(cluster), settings_(settings) {}

  Cluster& cluster() const { return cluster_; }

  /// The blocks of the `chosen` partitions go to the driver.
  StagePtr ForDriver(const RddNode& rdd, std::span<const uint32_t> chosen);

  /// Each block goes to its target.
  StagePtr ForShuffle(const RddNode& rdd, uint32_t partitions);

  /// Each task keeps the blocks of its partition as they are.
  StagePtr ForKeeping(const RddNode& rdd, StorageLevel level = {});

 private:
  StageSpec Describe(const RddNode& rdd, std::span<const uint32_t> chosen);

  JobScheduler& scheduler_;
  Cluster& cluster_;
  const Settings& settings_;
};

/// The stage of a shuffle or a cache, which the first job to need it makes. Thread-safe.
class StageSlot {
 public:
  StagePtr Get(const std::function<StagePtr()>& make);

  /// nullptr if there is none.
  StagePtr Peek() const;

  /// Frees its outputs, although later stages may still hold it for their lineage.
  void Clear();

 private:
  mutable std::mutex mutex_;
  StagePtr stage_;
};

/// Partition p is what task p of `stage` wrote. Only a job on that cluster can read it.
std::shared_ptr<const Recipe> MakeStagedRecipe(StagePtr stage);

/// For a recipe that an executor has loaded.
Buffer ReadBlob(const Attempt& attempt, int64_t id);

}  // namespace firesteel::core
