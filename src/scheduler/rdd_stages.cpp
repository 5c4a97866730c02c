#include "scheduler/rdd_stages.h"

#include <map>
#include <numeric>
#include <set>

#include "plan/payload_bytes.h"
#include "scheduler/job_scheduler.h"
#include "scheduler/rdd_stage_code.h"

namespace firesteel::core {
namespace {

std::vector<uint32_t> AllPartitions(const RddNode& rdd) {
  std::vector<uint32_t> all(rdd.partitions());
  std::ranges::iota(all, 0U);
  return all;
}

/// The nodes between two cuts.
class StageWriter {
 public:
  StageWriter(RddStages& stages, StageSpec& spec) : stages_(stages), spec_(spec) {}

  RddStageCode& code() { return code_; }

  uint32_t Add(const RddNode& rdd) {
    if (const auto known = numbers_.find(&rdd); known != numbers_.end()) return known->second;
    std::shared_ptr<const Recipe> recipe = rdd.recipe();
    ShippedRecipe shipped = rdd.Ship(recipe, stages_);
    RddStageCode::Node node{rdd.partitions(), std::move(shipped.kind), std::move(shipped.bytes)};
    if (shipped.stage != nullptr) {
      node.stage_input = spec_.inputs.size();
      node.is_shuffle = shipped.is_shuffle;
      spec_.inputs.push_back({std::move(shipped.stage), /*is_narrow=*/!shipped.is_shuffle});
    } else {
      for (const RddPtr& input : recipe->inputs()) node.inputs.push_back(Add(*input));
    }
    spec_.blobs.insert(spec_.blobs.end(), shipped.blobs.begin(), shipped.blobs.end());
    code_.nodes.push_back(std::move(node));
    recipes_.push_back(std::move(recipe));
    return numbers_[&rdd] = code_.nodes.size() - 1;
  }

  /// An input stays narrow if every recipe on every way to it says which partitions it reads.
  void FindNarrowInputs() {
    std::vector<bool> is_read_anyhow(code_.nodes.size());
    for (size_t number = code_.nodes.size(); number-- > 0;) {
      const RddStageCode::Node& node = code_.nodes[number];
      if (node.stage_input.has_value() && is_read_anyhow[number]) spec_.inputs[*node.stage_input].is_narrow = false;
      for (uint32_t input = 0; input < node.inputs.size(); ++input) {
        if (is_read_anyhow[number] || !recipes_[number]->KnowsReadsOf(input)) is_read_anyhow[node.inputs[input]] = true;
      }
    }
  }

  /// What a partition of the last node is known to read of caches.
  std::vector<TaskOfInput> ReadsOf(uint32_t partition) const {
    std::vector<TaskOfInput> reads;
    std::set<std::pair<uint32_t, uint32_t>> seen;
    AddReads(code_.nodes.size() - 1, partition, seen, reads);
    return reads;
  }

 private:
  void AddReads(uint32_t number, uint32_t partition, std::set<std::pair<uint32_t, uint32_t>>& seen,
                std::vector<TaskOfInput>& reads) const {
    if (!seen.emplace(number, partition).second) return;
    const RddStageCode::Node& node = code_.nodes[number];
    if (!node.stage_input.has_value()) {
      for (const PartitionOfInput& read : recipes_[number]->KnownReads(partition)) {
        AddReads(node.inputs[read.input], read.partition, seen, reads);
      }
    } else if (!node.is_shuffle) {
      reads.push_back({*node.stage_input, partition});
    }
  }

  RddStages& stages_;
  StageSpec& spec_;
  RddStageCode code_;
  std::vector<std::shared_ptr<const Recipe>> recipes_;  ///< Of each node.
  std::map<const RddNode*, uint32_t> numbers_;
};

class StagedRecipe final : public Recipe {
 public:
  explicit StagedRecipe(StagePtr stage) : stage_(std::move(stage)) {}

  Flow Compute(uint32_t /*partition*/, Attempt& /*attempt*/, const BlockCallback& /*emit*/) const override {
    Fail(kUnsupportedFeature, "Rows that lie on a cluster cannot be read by a job with a local master.");
  }

  ShippedRecipe Ship(RddStages& /*stages*/) const override { return {.stage = stage_}; }

 private:
  const StagePtr stage_;
};

}  // namespace

StageSpec RddStages::Describe(const RddNode& rdd, std::span<const uint32_t> chosen) {
  StageSpec spec{.name = rdd.name(), .kind = std::string(RddStageCode::kName), .settings = settings_};
  StageWriter writer(*this, spec);
  writer.Add(rdd);
  writer.FindNarrowInputs();
  for (const uint32_t partition : chosen) spec.tasks.push_back({std::to_string(partition), writer.ReadsOf(partition)});
  for (const auto [id, blob] : scheduler_.ShipBroadcasts(cluster_)) writer.code().broadcasts.push_back({id, blob});
  spec.code = ToBytes(std::move(writer.code()));
  spec.on_update = [apply = scheduler_.on_update()](uint32_t /*task*/, int64_t accumulator, std::string update) {
    apply(accumulator, std::move(update));
  };
  return spec;
}

StagePtr RddStages::ForDriver(const RddNode& rdd, std::span<const uint32_t> chosen) {
  return cluster_.NewStage(Describe(rdd, chosen));
}

StagePtr RddStages::ForShuffle(const RddNode& rdd, uint32_t partitions) {
  StageSpec spec = Describe(rdd, AllPartitions(rdd));
  spec.partitions = std::max(partitions, 1U);
  return cluster_.NewStage(std::move(spec));
}

StagePtr RddStages::ForKeeping(const RddNode& rdd, StorageLevel level) {
  StageSpec spec = Describe(rdd, AllPartitions(rdd));
  spec.partitions = 1;
  spec.level = level;
  spec.compresses = false;
  return cluster_.NewStage(std::move(spec));
}

StagePtr StageSlot::Get(const std::function<StagePtr()>& make) {
  const std::scoped_lock lock(mutex_);
  if (stage_ == nullptr) stage_ = make();
  return stage_;
}

StagePtr StageSlot::Peek() const {
  const std::scoped_lock lock(mutex_);
  return stage_;
}

void StageSlot::Clear() {
  const std::scoped_lock lock(mutex_);
  if (stage_ != nullptr) std::exchange(stage_, nullptr)->FreeOutputs();
}

std::shared_ptr<const Recipe> MakeStagedRecipe(StagePtr stage) {
  return std::make_shared<StagedRecipe>(std::move(stage));
}

}  // namespace firesteel::core
