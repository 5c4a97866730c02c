// Stages, jobs and executors come and go.

#include "scheduler/cluster/scheduler.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "scheduler/task.h"

namespace firesteel::core {
namespace {

using namespace std::chrono_literals;

constexpr ErrorClass kClusterUnavailable{"CLUSTER_UNAVAILABLE", "08006"};

const DurationSetting kHeartbeatInterval{"spark.executor.heartbeatInterval", "10s"};
const DurationSetting kVacancyLimit{"spark.firesteel.cluster.executorWait", "10min"};

constexpr Duration kTickInterval = 20ms;

bool HasPassed(Duration limit, Moment since, Moment now) { return limit > Duration::zero() && now - since >= limit; }

}  // namespace

void ScheduledJob::Fail(const QueryError& cause) {
  if (!error.has_value() && !is_complete) error = cause;
  on_change();
}

Scheduler::Scheduler(const Settings& settings, Transport& transport)
    : transport_(transport),
      heartbeat_interval_(kHeartbeatInterval.Of(settings)),
      silence_limit_(kNetworkTimeout.Of(settings)),
      vacancy_limit_(kVacancyLimit.Of(settings)) {}

void Scheduler::AddStage(const Stage& stage, Message load) {
  auto state = std::make_unique<StageState>(stage, std::move(load));
  for (const StageInput& declared : stage.spec().inputs) {
    StageState& input = *stages_.at(declared.stage->id());
    state->inputs.push_back({&input, declared.is_narrow});
    input.consumers.insert(state.get());
  }
  stages_.emplace(stage.id(), std::move(state));
}

void Scheduler::RemoveStage(int64_t id) {
  const auto node = stages_.extract(id);
  if (node.empty()) return;
  StageState& stage = *node.mapped();
  for (const StageState::Input& input : stage.inputs) input.stage->consumers.erase(&stage);
  messages::Order order;
  order.set_free_stage(id);
  const Message message = Seal(order);
  for (const ExecutorId executor : std::views::keys(stage.presence)) Send(executor, message);
}

void Scheduler::FreeOutputs(int64_t id) {
  StageState& stage = *stages_.at(id);
  for (uint32_t task = 0; task < stage.tasks.size(); ++task) DropOutput(stage, task);
}

bool Scheduler::CutLineage(int64_t id) {
  StageState& stage = *stages_.at(id);
  const auto uses_it = [&](const ScheduledJob* job) { return job->shown_stages.contains(id); };
  if (!stage.is_complete() || std::ranges::any_of(jobs_, uses_it)) return false;
  for (const StageState::Input& input : std::exchange(stage.inputs, {})) input.stage->consumers.erase(&stage);
  stage.has_lineage = false;
  return true;
}

void Scheduler::Submit(ScheduledJob& job) {
  if (closed_) throw QueryError(kClusterUnavailable, *closed_);
  if (job.collects()) {
    StageState& stage = *stages_.at(job.targets.front());
    Check(stage.collector == nullptr, "one job at a time collects a stage");
    stage.collector = &job;
  }
  jobs_.push_back(&job);
  needs_plan_ = true;
}

BlockSet::Lease Scheduler::TakeResult(const ScheduledJob& job, uint32_t task) {
  StageState& stage = *stages_.at(job.targets.front());
  if (!stage.inputs.empty() && !job.is_complete) return nullptr;
  return std::move(stage.tasks[task].result);
}

std::vector<TaskUpdate> Scheduler::End(ScheduledJob& job) {
  std::erase(jobs_, &job);
  if (jobs_.empty()) vacant_since_.reset();
  for (AttemptState& attempt : std::views::values(attempts_)) {
    if (attempt.job == &job) attempt.job = nullptr;
  }

  std::vector<TaskUpdate> updates;
  for (const int64_t id : std::views::keys(job.shown_stages)) {
    StageState& stage = *stages_.at(id);
    for (uint32_t index = 0; index < stage.tasks.size(); ++index) {
      TaskState& task = stage.tasks[index];
      task.is_counted |= task.is_done || !task.updates.empty();
      for (auto& [key, value] : std::exchange(task.updates, {})) {
        updates.push_back({&stage.spec, index, key, std::move(value)});
      }
    }
  }
  if (job.collects()) {
    StageState& stage = *stages_.at(job.targets.front());
    stage.collector = nullptr;
    for (uint32_t task = 0; task < stage.tasks.size(); ++task) stage.Lose(task);
  }
  Plan();  // Now, since its stages may be about to go.
  return updates;
}

void Scheduler::AddExecutor(ExecutorInfo info, Moment now) {
  if (closed_) return;
  const ExecutorId id = info.id;
  const auto [added, is_new] = executors_.emplace(id, ExecutorState{.status = {std::move(info)}, .last_heard = now});
  Check(is_new && id >= 0, "each executor has an id of its own");
  UpdateFree(added->second);
  vacant_since_.reset();
}

void Scheduler::RemoveExecutor(ExecutorId id, std::string_view reason, Moment now) {
  const auto found = executors_.find(id);
  if (found == executors_.end()) return;
  const QueryError error(kWorkerLost,
                         Format("Executor {} on {} was lost: {}", id, found->second.status.info.host, reason));
  executors_.erase(found);
  free_.erase(id);
  DropOutputs(id);
  std::vector<int64_t> lost;
  for (const auto& [attempt, state] : attempts_) {
    if (state.executor == id) lost.push_back(attempt);
  }
  for (const int64_t attempt : lost) FailAttempt(attempt, error, FailureCause::kLostProcess, now);
}

void Scheduler::NoteAlive(ExecutorId id, Moment now) {
  const auto found = executors_.find(id);
  if (found == executors_.end()) return;
  ExecutorState& executor = found->second;
  executor.last_heard = now;
  executor.pinged.reset();
  if (std::exchange(executor.is_suspect, false)) UpdateFree(executor);
}

void Scheduler::Close(std::string_view reason) {
  if (closed_) return;
  closed_ = reason;
  executors_.clear();
  free_.clear();
  for (ScheduledJob* job : jobs_) job->Fail({kClusterUnavailable, *closed_});
  needs_plan_ = true;
}

void Scheduler::FailJobs(const StageState& stage, const QueryError& error) {
  for (ScheduledJob* job : jobs_) {
    if (job->needed.contains(stage.id)) job->Fail(error);
  }
  needs_plan_ = true;
}

void Scheduler::Tick(Moment now) {
  if (now - last_tick_ < kTickInterval) return;
  last_tick_ = now;
  CheckExecutors(now);
  Dispatch(now);
  Speculate(now);
}

void Scheduler::CheckExecutors(Moment now) {
  std::vector<ExecutorId> silent;
  for (auto& [id, executor] : executors_) {
    if (now - executor.last_heard >= heartbeat_interval_) Ping(executor, now);
    if (executor.pinged.has_value() && HasPassed(silence_limit_, *executor.pinged, now)) silent.push_back(id);
  }
  for (const ExecutorId id : silent) {
    transport_.Dismiss(id);
    RemoveExecutor(id, Format("it did not answer within {}.", kNetworkTimeout.key()), now);
  }

  if (!executors_.empty() || active_.empty()) return;
  if (!vacant_since_.has_value()) vacant_since_ = now;
  if (!HasPassed(vacancy_limit_, *vacant_since_, now)) return;
  const QueryError error(kClusterUnavailable,
                         Format("No executor came within {}. Check that the cluster has a worker with enough free "
                                "cores and memory.",
                                kVacancyLimit.key()));
  for (const StageState* stage : active_) FailJobs(*stage, error);
}

void Scheduler::Ping(ExecutorState& executor, Moment now) {
  if (executor.pinged.has_value()) return;
  executor.pinged = now;
  messages::Order order;
  order.set_ping(true);
  Send(executor.status.info.id, Seal(order));
}

void Scheduler::Send(ExecutorId id, Message message) {
  if (executors_.contains(id)) transport_.Send(id, std::move(message));
}

bool Scheduler::HasAbandonedAttempts() const {
  return std::ranges::any_of(attempts_, [](const auto& entry) { return entry.second.stage == nullptr; });
}

std::vector<ExecutorStatus> Scheduler::Executors() const {
  std::vector<ExecutorStatus> all;
  for (const ExecutorState& executor : std::views::values(executors_)) all.push_back(executor.status);
  return all;
}

}  // namespace firesteel::core
