#include "scheduler/attempt.h"

namespace firesteel::core {

void TaskSite::FailDestroyed(int64_t broadcast) {
  Fail(kBroadcastDestroyed, "The broadcast {} was used after it was destroyed.", broadcast);
}

void Attempt::Update(int64_t accumulator, std::string update) {
  const std::scoped_lock lock(mutex_);
  updates_.emplace_back(accumulator, std::move(update));
}

void Attempt::CommitUpdates() {
  const std::scoped_lock lock(mutex_);
  for (auto& [accumulator, update] : std::exchange(updates_, {})) site_.Commit(accumulator, std::move(update));
}

BlockSet::Lease Attempt::Keep(const RddNode& rdd, uint32_t partition, std::shared_ptr<ScratchFile> file) {
  return KeepBlocks({}, std::move(file), [&](const BlockCallback& keep) { rdd.Read(partition, *this, keep); });
}

BlockSet::Lease KeepBlocks(StorageLevel level, std::shared_ptr<ScratchFile> file,
                           const std::function<void(const BlockCallback&)>& produce) {
  BlockSet::Lease blocks = BlockSet::Create({}, 1, level, std::move(file));
  produce([&](Block block) {
    blocks->AddBytes(std::move(block.bytes), 0);
    return Flow::kMore;
  });
  blocks->Seal();
  return blocks;
}

Flow ReadKept(const BlockSet& blocks, uint32_t partition, const Attempt& attempt, const BlockCallback& emit) {
  return blocks.ReadBytes(partition, [&](Buffer bytes) {
    attempt.context().ThrowIfCancelled();
    return emit({std::move(bytes)});
  });
}

}  // namespace firesteel::core
