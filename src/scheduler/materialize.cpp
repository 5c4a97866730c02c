#include "scheduler/materialize.h"

#include <chrono>
#include <utility>

#include "exec/executor.h"
#include "scheduler/block_builder.h"
#include "scheduler/query/cluster_queries.h"

namespace firesteel::core {
namespace {

class BlockConsumer final : public Consumer {
 public:
  BlockConsumer(const Schema& schema, BlockSet& blocks)
      : builder_(schema, [&blocks](const Batch& block) { blocks.Add(block); }) {}

  Flow Push(Batch batch) override {
    builder_.Add(batch);
    return Flow::kMore;
  }

  Flow EndMorsel(Position /*position*/) override {
    builder_.Flush();
    return Flow::kMore;
  }

 private:
  BlockBuilder builder_;
};

}  // namespace

BlockSet::Lease Materialize(const PlanPtr& prepared, const Schema& schema, StorageLevel level,
                            std::shared_ptr<ScratchFile> file, QueryContext& context) {
  Executor executor(context);
  Stream stream = StartInPartitions(prepared, executor);
  uint32_t partitions = 0;
  for (const Branch& branch : stream.branches) partitions += branch.source->PartitionCount();

  BlockSet::Lease blocks = BlockSet::Create(schema, partitions, level, std::move(file));
  executor.Run(std::move(stream), {.new_consumer = [&] { return std::make_unique<BlockConsumer>(schema, *blocks); }});
  blocks->Seal();
  return blocks;
}

std::unique_lock<std::timed_mutex> WaitForTurn(std::timed_mutex& mutex, const QueryContext& context) {
  constexpr std::chrono::milliseconds kCancellationCheck{20};
  std::unique_lock lock(mutex, std::defer_lock);
  while (!lock.try_lock_for(kCancellationCheck)) context.ThrowIfCancelled();
  return lock;
}

}  // namespace firesteel::core
