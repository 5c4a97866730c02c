// A stage of an RDD, on an executor.

#include <algorithm>
#include <map>
#include <utility>

#include "plan/node_definition.h"
#include "plan/payload_bytes.h"
#include "scheduler/attempt.h"
#include "scheduler/cluster/stage_task.h"
#include "scheduler/rdd_stage_code.h"
#include "scheduler/rdd_stages.h"

namespace firesteel::core {

template const NodeKind& KindOf<RddStageCode>();

namespace {

std::map<std::string_view, RecipeKind::Load>& RecipeKinds() {
  static std::map<std::string_view, RecipeKind::Load> kinds;
  return kinds;
}

class ExecutorSite final : public TaskSite {
 public:
  using Broadcasts = std::vector<RddStageCode::Broadcast>;

  ExecutorSite(StageTask& task, const Broadcasts& broadcasts) : task_(task), broadcasts_(broadcasts) {}

  static StageTask& TaskOf(const Attempt& attempt) { return dynamic_cast<ExecutorSite&>(attempt.site()).task_; }

  void Commit(int64_t accumulator, std::string update) override { task_.Update(accumulator, std::move(update)); }

  Buffer FindBroadcast(int64_t id) const override {
    const auto found = std::ranges::find(broadcasts_, id, &RddStageCode::Broadcast::id);
    if (found == broadcasts_.end()) FailDestroyed(id);
    return task_.ReadBlob(found->blob);
  }

 private:
  StageTask& task_;
  const Broadcasts& broadcasts_;
};

class StageInputRecipe final : public Recipe {
 public:
  StageInputRecipe(uint32_t input, bool is_shuffle) : input_(input), is_shuffle_(is_shuffle) {}

  Flow Compute(uint32_t partition, Attempt& attempt, const BlockCallback& emit) const override {
    const OutputCallback consume = [&](OutputBlock block) { return emit({std::move(block.bytes)}); };
    const IndexRange own = IndexRange::Only(partition);
    StageTask& task = ExecutorSite::TaskOf(attempt);
    return is_shuffle_ ? task.Read(input_, {}, own, consume) : task.Read(input_, own, {}, consume);
  }

 private:
  const uint32_t input_;
  const bool is_shuffle_;
};

class RddProgram final : public StageProgram {
 public:
  explicit RddProgram(RddStageCode code) : broadcasts_(std::move(code.broadcasts)) {
    for (const RddStageCode::Node& node : code.nodes) {
      nodes_.push_back(std::make_shared<RddNode>(node.kind, node.partitions, RecipeOf(node)));
    }
  }

  void Run(StageTask& task) override {
    TaskIdentity identity = task.identity();
    identity.partition = std::stoul(task.argument());
    ExecutorSite site(task, broadcasts_);
    Attempt::Counters counters;
    Attempt attempt(site, task.context(), identity, counters);
    nodes_.back()->Read(identity.partition, attempt, [&](Block block) {
      task.Write(block.target, std::move(block.bytes), /*rows=*/1);
      return Flow::kMore;
    });
    task.CountInput(counters.input);
    attempt.CommitUpdates();
  }

 private:
  std::shared_ptr<const Recipe> RecipeOf(const RddStageCode::Node& node) const {
    if (node.stage_input.has_value()) return std::make_shared<StageInputRecipe>(*node.stage_input, node.is_shuffle);
    std::vector<RddPtr> inputs;
    for (const uint32_t input : node.inputs) inputs.push_back(nodes_.at(input));
    return RecipeKinds().at(node.kind)(node.bytes, std::move(inputs));
  }

  const ExecutorSite::Broadcasts broadcasts_;
  std::vector<RddPtr> nodes_;
};

const StageKind kRddStage(RddStageCode::kName,
                          [](const std::string& code, StageTask& /*first*/) -> std::unique_ptr<StageProgram> {
                            return std::make_unique<RddProgram>(FromBytes<RddStageCode>(code));
                          });

}  // namespace

RecipeKind::RecipeKind(std::string_view kind, Load load) { RecipeKinds().emplace(kind, load); }

Buffer ReadBlob(const Attempt& attempt, int64_t id) { return ExecutorSite::TaskOf(attempt).ReadBlob(id); }

}  // namespace firesteel::core
