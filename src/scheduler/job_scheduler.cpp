#include "scheduler/job_scheduler.h"

#include <numeric>
#include <utility>

#include "base/threads.h"
#include "scheduler/job.h"
#include "scheduler/rdd_stages.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNoSuchPartition{"INVALID_PARAMETER_VALUE.PARTITION", "22023", ErrorKind::kIllegalArgument};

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

std::vector<uint32_t> JobRequest::ChosenPartitions() const {
  const uint32_t count = rdd->partitions();
  if (!partitions.has_value()) {
    std::vector<uint32_t> all(count);
    std::ranges::iota(all, 0U);
    return all;
  }
  for (const uint32_t partition : *partitions) {
    if (partition >= count) Fail(kNoSuchPartition, "There is no partition {} in an RDD of {}.", partition, count);
  }
  return *partitions;
}

void JobScheduler::Run(const JobRequest& request, QueryContext& context, const ResultCallback& emit) {
  if (const std::shared_ptr<Cluster> cluster = FindCluster(context.settings())) {
    const std::vector<uint32_t> chosen = request.ChosenPartitions();
    const auto take = [&](uint32_t task, Buffer block) {
      emit(chosen[task], std::move(block));
      return Flow::kMore;
    };
    return RunOnDeepStack([&] {
      const StagePtr stage = RddStages(*this, *cluster, context.settings()).ForDriver(*request.rdd, chosen);
      cluster->Collect(stage, context, take, {.labels = request.labels, .board = this});
    });
  }
  KeepInOrder(*this, request, context, [&](uint32_t partition, const BlockSet::Lease& blocks) {
    blocks->ReadBytes(0, [&](Buffer block) {
      context.ThrowIfCancelled();
      emit(partition, std::move(block));
      return Flow::kMore;
    });
  });
}

void JobScheduler::CheckpointLocally(const RddPtr& rdd, const JobLabels& labels, QueryContext& context) {
  if (const std::shared_ptr<Cluster> cluster = FindCluster(context.settings())) {
    RunOnDeepStack([&] {
      const StagePtr stage = RddStages(*this, *cluster, context.settings()).ForKeeping(*rdd);
      cluster->Complete({&stage, 1}, context, {.labels = labels, .board = this});
      stage->ForgetInputs();
      rdd->Replace(MakeStagedRecipe(stage));
    });
  } else {
    std::vector<BlockSet::Lease> kept;
    KeepInOrder(*this, {.rdd = rdd, .labels = labels}, context,
                [&](uint32_t /*partition*/, BlockSet::Lease blocks) { kept.push_back(std::move(blocks)); });
    rdd->Replace(MakeKeptRecipe(std::move(kept)));
  }
  rdd->Persist(kNotStored);  // It would be a second copy.
}

int64_t JobScheduler::AddBroadcast(Buffer bytes) {
  const std::scoped_lock lock(mutex_);
  broadcasts_.emplace(next_broadcast_, Broadcast{std::move(bytes)});
  return next_broadcast_++;
}

void JobScheduler::RemoveBroadcast(int64_t id) {
  const std::scoped_lock lock(mutex_);
  broadcasts_.erase(id);
}

Buffer JobScheduler::FindBroadcast(int64_t id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = broadcasts_.find(id);
  if (found == broadcasts_.end()) FailDestroyed(id);
  return found->second.bytes;
}

std::map<int64_t, int64_t> JobScheduler::ShipBroadcasts(Cluster& cluster) {
  const std::scoped_lock lock(mutex_);
  std::map<int64_t, int64_t> blobs;
  for (auto& [id, broadcast] : broadcasts_) {
    if (broadcast.blob == nullptr) broadcast.blob = cluster.NewBlob(broadcast.bytes);
    blobs.emplace(id, broadcast.blob->id());
  }
  return blobs;
}

void JobScheduler::Commit(int64_t accumulator, std::string update) {
  const std::scoped_lock lock(updating_);
  on_update_(accumulator, std::move(update));
}

}  // namespace firesteel::core
