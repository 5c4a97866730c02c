#include "scheduler/job_scheduler.h"

#include <utility>

#include "scheduler/job.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kBroadcastDestroyed{"INTERNAL_ERROR_BROADCAST", "XX000"};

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

void JobScheduler::Cancel(const std::function<bool(const JobLabels&)>& test) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [id, job] : jobs_) {
    if (job.context != nullptr && test(job.status.labels)) job.context->Cancel();
  }
  for (const auto& [query, labels] : queries_) {
    if (test(labels)) query->Cancel();
  }
}

void JobScheduler::RunCancellably(const JobLabels& labels, QueryContext& query, const std::function<void()>& run) {
  const auto forget = [this](QueryContext* ended) {
    const std::scoped_lock lock(mutex_);
    queries_.erase(ended);
  };
  const std::unique_ptr<QueryContext, decltype(forget)> running(&query, forget);
  {
    const std::scoped_lock lock(mutex_);
    queries_.emplace(&query, labels);
  }
  run();
}

std::vector<JobStatus> JobScheduler::Jobs() const {
  const std::scoped_lock lock(mutex_);
  std::vector<JobStatus> all;
  all.reserve(jobs_.size());
  for (const auto& [id, job] : jobs_) all.push_back(job.status);
  return all;
}

Traffic JobScheduler::TotalTraffic() const {
  const std::scoped_lock lock(mutex_);
  return traffic_;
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
