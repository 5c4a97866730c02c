#include "scheduler/rdd_node.h"

#include <algorithm>
#include <utility>

#include "plan/node_definition.h"
#include "plan/payload_bytes.h"
#include "scheduler/attempt.h"
#include "scheduler/materialize.h"
#include "scheduler/rdd_stages.h"

namespace firesteel::core {

/// The partitions of a persisted node. Each is computed whole by the first task that reads it, while others wait.
class PartitionCache {
 public:
  PartitionCache(uint32_t partitions, StorageLevel level) : level_(level), entries_(partitions) {}
  PartitionCache(const PartitionCache&) = delete;
  PartitionCache& operator=(const PartitionCache&) = delete;
  ~PartitionCache() { on_cluster_.Clear(); }

  StorageLevel level() const { return level_; }
  StageSlot& on_cluster() { return on_cluster_; }

  BlockSet::Lease Get(uint32_t partition, const Recipe& recipe, Attempt& attempt) {
    Entry& entry = entries_[partition];
    const std::unique_lock turn = WaitForTurn(entry.filling, attempt.context());
    const bool is_first = entry.blocks == nullptr;
    if (BlockSet::Lease kept = is_first ? nullptr : entry.blocks->Use()) return kept;

    Attempt part = attempt.Part();
    BlockSet::Lease blocks = KeepBlocks(level_, FileFor(attempt.context().settings()),
                                        [&](const BlockCallback& keep) { recipe.Compute(partition, part, keep); });
    if (is_first) part.CommitUpdates();
    const std::scoped_lock lock(mutex_);
    entry.blocks = blocks->shared_from_this();
    return blocks;
  }

  uint32_t CountKept() const {
    if (const StagePtr stage = on_cluster_.Peek()) return stage->AvailableOutputs();
    const std::scoped_lock lock(mutex_);
    return std::ranges::count_if(entries_,
                                 [](const Entry& entry) { return entry.blocks && !entry.blocks->IsDropped(); });
  }

 private:
  struct Entry {
    std::timed_mutex filling;
    std::shared_ptr<BlockSet> blocks;  ///< Changed under both locks.
  };

  /// Dropped partitions let go of the file, so that it does not grow with each recomputation.
  std::shared_ptr<ScratchFile> FileFor(const Settings& settings) {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<ScratchFile> file = file_.lock();
    if (file == nullptr) file_ = file = std::make_shared<ScratchFile>(settings);
    return file;
  }

  const StorageLevel level_;
  mutable std::mutex mutex_;
  std::vector<Entry> entries_;
  std::weak_ptr<ScratchFile> file_;
  StageSlot on_cluster_;
};

namespace {

struct Regrouping {
  static constexpr std::string_view kName = "Regrouping";
  std::vector<std::vector<PartitionOfInput>> partitions;
};

class RegroupedRecipe final : public Recipe {
 public:
  RegroupedRecipe(std::vector<std::vector<PartitionOfInput>> partitions, std::vector<RddPtr> inputs)
      : Recipe(std::move(inputs)), partitions_(std::move(partitions)) {}

  Flow Compute(uint32_t partition, Attempt& attempt, const BlockCallback& emit) const override {
    for (const PartitionOfInput& part : partitions_[partition]) {
      Check(part.input < inputs().size(), "a regrouped RDD names its own inputs");
      if (inputs()[part.input]->Read(part.partition, attempt, emit) == Flow::kEnough) return Flow::kEnough;
    }
    return Flow::kMore;
  }

  ShippedRecipe Ship(RddStages& /*stages*/) const override {
    return {std::string(Regrouping::kName), ToBytes(Regrouping{partitions_})};
  }

  bool KnowsReadsOf(uint32_t /*input*/) const override { return true; }
  std::vector<PartitionOfInput> KnownReads(uint32_t partition) const override { return partitions_[partition]; }

  static std::shared_ptr<const Recipe> Load(const std::string& bytes, std::vector<RddPtr> inputs) {
    return std::make_shared<RegroupedRecipe>(FromBytes<Regrouping>(bytes).partitions, std::move(inputs));
  }

 private:
  std::vector<std::vector<PartitionOfInput>> partitions_;
};

const RecipeKind kRegrouping(Regrouping::kName, RegroupedRecipe::Load);

}  // namespace

ShippedRecipe Recipe::Ship(RddStages& /*stages*/) const {
  Fail(kUnsupportedFeature, "An RDD that was made with a local master cannot be read by a job on a cluster.");
}

RddNode::RddNode(std::string name, uint32_t partitions, std::shared_ptr<const Recipe> recipe)
    : name_(std::move(name)), partitions_(partitions), recipe_(std::move(recipe)) {
  for (const RddPtr& input : recipe_->inputs()) depth_ = std::max(depth_.load(), input->depth_ + 1);
  if (depth_ > kMaxTreeDepth) {
    Fail(kUnsupportedFeature, "The lineage of this RDD is more than {} steps long. Cut it short with a checkpoint.",
         kMaxTreeDepth);
  }
}

std::shared_ptr<const Recipe> RddNode::recipe() const {
  const std::scoped_lock lock(mutex_);
  return recipe_;
}

void RddNode::Persist(StorageLevel level) {
  const std::scoped_lock lock(mutex_);
  if (cache_ != nullptr && cache_->level() == level) return;
  cache_ = level.stores() ? std::make_shared<PartitionCache>(partitions_, level) : nullptr;
}

uint32_t RddNode::CachedPartitions() const {
  const std::shared_ptr<PartitionCache> kept = cache();
  return kept == nullptr ? 0 : kept->CountKept();
}

void RddNode::Replace(std::shared_ptr<const Recipe> recipe) {
  // A stage would keep the old lineage alive.
  if (const std::shared_ptr<PartitionCache> kept = cache()) kept->on_cluster().Clear();
  const std::scoped_lock lock(mutex_);
  recipe_.swap(recipe);
  depth_ = 0;
}

std::shared_ptr<PartitionCache> RddNode::cache() const {
  const std::scoped_lock lock(mutex_);
  return cache_;
}

ShippedRecipe RddNode::Ship(const std::shared_ptr<const Recipe>& recipe, RddStages& stages) const {
  const std::shared_ptr<PartitionCache> kept = cache();
  if (kept == nullptr) return recipe->Ship(stages);
  const auto make = [&] { return stages.ForKeeping(RddNode(name_, partitions_, recipe), kept->level()); };
  return {.stage = kept->on_cluster().Get(make)};
}

Flow RddNode::Read(uint32_t partition, Attempt& attempt, const BlockCallback& emit) const {
  Check(partition < partitions_, "a task reads a partition that exists");
  attempt.context().ThrowIfCancelled();
  const std::shared_ptr<PartitionCache> kept = cache();
  if (kept == nullptr) return recipe()->Compute(partition, attempt, emit);
  return ReadKept(*kept->Get(partition, *recipe(), attempt), 0, attempt, emit);
}

RddPtr MakeBlocksRdd(std::string name, std::vector<std::vector<Buffer>> partitions, const Settings& settings) {
  const auto file = std::make_shared<ScratchFile>(settings);
  std::vector<BlockSet::Lease> kept;
  kept.reserve(partitions.size());
  for (std::vector<Buffer>& blocks : partitions) {
    kept.push_back(KeepBlocks({}, file, [&](const BlockCallback& keep) {
      for (Buffer& block : blocks) keep({std::move(block)});
    }));
  }
  return std::make_shared<RddNode>(std::move(name), partitions.size(), MakeKeptRecipe(std::move(kept)));
}

RddPtr MakeRegroupedRdd(std::string name, std::vector<std::vector<PartitionOfInput>> partitions,
                        std::vector<RddPtr> inputs) {
  const size_t count = partitions.size();
  return std::make_shared<RddNode>(std::move(name), count,
                                   std::make_shared<RegroupedRecipe>(std::move(partitions), std::move(inputs)));
}

}  // namespace firesteel::core
