#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "scheduler/storage_level.h"
#include "scheduler/task.h"

// The lineage of RDDs. A front end fuses its narrow steps into one function, and makes a node for each function,
// source and shuffle. Nothing is computed until a job needs it (job_scheduler.h).
namespace firesteel::core {

class Attempt;
class PartitionCache;
class RddNode;
class RddStages;
struct ShippedRecipe;
using RddPtr = std::shared_ptr<RddNode>;

struct PartitionOfInput {
  uint32_t input = 0;
  uint32_t partition = 0;
};

/// How the partitions of a node come about. Thread-safe.
class Recipe {
 public:
  explicit Recipe(std::vector<RddPtr> inputs = {}) : inputs_(std::move(inputs)) {}
  virtual ~Recipe() = default;

  const std::vector<RddPtr>& inputs() const { return inputs_; }

  /// Gives kEnough if `emit` did.
  virtual Flow Compute(uint32_t partition, Attempt& attempt, const BlockCallback& emit) const = 0;

  // For a cluster (rdd_stages.h):

  /// By default it throws.
  virtual ShippedRecipe Ship(RddStages& stages) const;

  /// Where it is known which partitions of an input are read, only those are computed, and tasks go to where they are.
  virtual bool KnowsReadsOf(uint32_t /*input*/) const { return false; }
  virtual std::vector<PartitionOfInput> KnownReads(uint32_t /*partition*/) const { return {}; }

 private:
  std::vector<RddPtr> inputs_;
};

/// Keeps its inputs alive. Its cached partitions and its shuffle's output are freed with it. Thread-safe.
class RddNode {
 public:
  /// `name` is for people: it names the stage that ends here.
  RddNode(std::string name, uint32_t partitions, std::shared_ptr<const Recipe> recipe);

  const std::string& name() const { return name_; }
  uint32_t partitions() const { return partitions_; }
  std::shared_ptr<const Recipe> recipe() const;

  /// From now on, a partition is kept when it is first computed. kNotStored frees them.
  void Persist(StorageLevel level);

  /// The partitions that are kept at this moment.
  uint32_t CachedPartitions() const;

  /// Forgets the lineage in favour of a checkpoint that gives the same blocks.
  void Replace(std::shared_ptr<const Recipe> recipe);

  /// From the cache, or else from the recipe.
  Flow Read(uint32_t partition, Attempt& attempt, const BlockCallback& emit) const;

  /// The same for a cluster. `recipe` is what recipe() gave.
  ShippedRecipe Ship(const std::shared_ptr<const Recipe>& recipe, RddStages& stages) const;

 private:
  std::shared_ptr<PartitionCache> cache() const;

  const std::string name_;
  const uint32_t partitions_;

  mutable std::mutex mutex_;
  std::shared_ptr<const Recipe> recipe_;
  std::shared_ptr<PartitionCache> cache_;
  std::atomic<uint32_t> depth_ = 0;
};

/// Blocks from the driver, for each partition. They spill when memory runs short.
RddPtr MakeBlocksRdd(std::string name, std::vector<std::vector<Buffer>> partitions, const Settings& settings);

/// Calls `function` for each partition. It chooses which partitions of `inputs` to read.
RddPtr MakeFunctionRdd(std::string name, uint32_t partitions, TaskFunction function, std::vector<RddPtr> inputs);

/// Each partition is the blocks of the listed ones, in turn: a union or a coalesce, with no function to run.
RddPtr MakeRegroupedRdd(std::string name, std::vector<std::vector<PartitionOfInput>> partitions,
                        std::vector<RddPtr> inputs);

/// Partition p has the blocks of `input` whose target is p, in the order of the partitions that emitted them. `input`
/// is computed by a stage of its own, once, and must not be persisted.
RddPtr MakeShuffledRdd(std::string name, uint32_t partitions, RddPtr input);

}  // namespace firesteel::core
