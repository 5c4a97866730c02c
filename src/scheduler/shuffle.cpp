#include "scheduler/shuffle.h"

#include <utility>

#include "scheduler/attempt.h"
#include "scheduler/materialize.h"

namespace firesteel::core {

Shuffle::Shuffle(RddPtr input, uint32_t partitions)
    : Recipe({std::move(input)}),
      partitions_(partitions),
      outputs_(this->input().partitions()),
      missing_(outputs_.size()),
      writers_(partitions) {}

Flow Shuffle::Compute(uint32_t partition, Attempt& attempt, const BlockCallback& emit) const {
  Check(is_complete(), "a shuffle is written before it is read");
  const auto count_and_emit = [&](Block block) {
    attempt.counters().shuffle_read += block.bytes.size();
    return emit(std::move(block));
  };
  for (const uint32_t task : writers_[partition]) {
    if (ReadKept(*outputs_[task], partition, attempt, count_and_emit) == Flow::kEnough) return Flow::kEnough;
  }
  return Flow::kMore;
}

ShippedRecipe Shuffle::Ship(RddStages& stages) const {
  return {.stage = on_cluster_.Get([&] { return stages.ForShuffle(input(), partitions_); }), .is_shuffle = true};
}

std::unique_lock<std::timed_mutex> Shuffle::WaitToWrite(const QueryContext& context) const {
  std::unique_lock turn = WaitForTurn(writing_, context);
  if (file_ == nullptr) file_ = std::make_shared<ScratchFile>(context.settings());
  return turn;
}

std::vector<uint32_t> Shuffle::MissingTasks() const {
  std::vector<uint32_t> tasks;
  for (uint32_t task = 0; task < outputs_.size(); ++task) {
    if (outputs_[task] == nullptr) tasks.push_back(task);
  }
  return tasks;
}

void Shuffle::RunMapTask(uint32_t task, Attempt& attempt) const {
  BlockSet::Lease output = BlockSet::Create({}, partitions_, {}, file_);
  input().Read(task, attempt, [&](Block block) {
    Check(block.target < partitions_, "a block goes to a partition of its shuffle");
    attempt.counters().shuffle_written += block.bytes.size();
    output->AddBytes(std::move(block.bytes), block.target);
    return Flow::kMore;
  });
  output->Seal();
  const std::scoped_lock lock(noting_writers_);
  for (size_t block = 0; block < output->block_count(); ++block) writers_[output->PartitionOf(block)].insert(task);
  outputs_[task] = std::move(output);
  --missing_;
}

RddPtr MakeShuffledRdd(std::string name, uint32_t partitions, RddPtr input) {
  return std::make_shared<RddNode>(std::move(name), partitions,
                                   std::make_shared<Shuffle>(std::move(input), partitions));
}

}  // namespace firesteel::core
