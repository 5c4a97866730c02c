#include "scheduler/job_scheduler.h"

#include <utility>

#include "scheduler/job.h"

namespace firesteel::core {
namespace {

/// Runs the job, and gives `take` the blocks of each task as soon as those before it have been taken.
void KeepInOrder(JobScheduler& scheduler, const JobRequest& request, QueryContext& context,
                 const std::function<void(uint32_t partition, BlockSet::Lease blocks)>& take) {
  Job job(scheduler, request, context);
  job.RunShuffles();
  const std::span<const uint32_t> partitions = job.partitions();
  const auto file = std::make_shared<ScratchFile>(context.settings());
  std::vector<BlockSet::Lease> results(partitions.size());

  std::mutex mutex;
  std::vector<bool> is_ready(partitions.size());
  size_t taken = 0;
  job.RunTasks(
      [&](size_t index, Attempt& attempt) { results[index] = attempt.Keep(*request.rdd, partitions[index], file); },
      [&](size_t index) {
        const std::scoped_lock lock(mutex);
        is_ready[index] = true;
        for (; taken < results.size() && is_ready[taken]; ++taken) {
          is_ready[taken] = false;  // If `take` throws, nothing more is taken.
          take(partitions[taken], std::move(results[taken]));
        }
      });
}

}  // namespace

void JobScheduler::Run(const JobRequest& request, QueryContext& context, const ResultCallback& emit) {
  KeepInOrder(*this, request, context, [&](uint32_t partition, const BlockSet::Lease& blocks) {
    blocks->ReadBytes(0, [&](Buffer block) {
      context.ThrowIfCancelled();
      emit(partition, std::move(block));
      return Flow::kMore;
    });
  });
}

void JobScheduler::CheckpointLocally(const RddPtr& rdd, const JobLabels& labels, QueryContext& context) {
  std::vector<BlockSet::Lease> kept;
  KeepInOrder(*this, {.rdd = rdd, .labels = labels}, context,
              [&](uint32_t /*partition*/, BlockSet::Lease blocks) { kept.push_back(std::move(blocks)); });
  rdd->Replace(MakeKeptRecipe(std::move(kept)));
  rdd->Persist(kNotStored);  // It would be a second copy.
}

int64_t JobScheduler::AddBroadcast(Buffer bytes) {
  const std::scoped_lock lock(mutex_);
  broadcasts_.emplace(next_broadcast_, std::move(bytes));
  return next_broadcast_++;
}

void JobScheduler::RemoveBroadcast(int64_t id) {
  const std::scoped_lock lock(mutex_);
  broadcasts_.erase(id);
}

Buffer JobScheduler::FindBroadcast(int64_t id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = broadcasts_.find(id);
  if (found == broadcasts_.end()) Fail(kBroadcastDestroyed, "The broadcast {} was used after it was destroyed.", id);
  return found->second;
}

}  // namespace firesteel::core
