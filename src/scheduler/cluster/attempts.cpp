// Tasks are given slots, and their attempts end.

#include <algorithm>
#include <chrono>
#include <utility>

#include "scheduler/cluster/scheduler.h"
#include "scheduler/cluster/stage_task.h"

namespace firesteel::core {

void Scheduler::Dispatch(Moment now) {
  while (needs_plan_) Plan();
  for (StageState* stage : active_) {
    if (!stage->queue.empty()) Fill(*stage, now);
  }
}

/// Delay scheduling: a task leaves the executor that it prefers only after none has started at home for a while.
void Scheduler::Fill(StageState& stage, Moment now) {
  if (!stage.last_near_launch.has_value()) stage.last_near_launch = now;
  for (auto next = free_.begin(); next != free_.end() && stage.queue.has_preferences();) {
    const ExecutorId executor = *next++;
    while (free_.contains(executor)) {
      const std::optional<uint32_t> task = stage.queue.PopNear(executor);
      if (!task.has_value()) break;
      Launch(stage, *task, executor, now);
      stage.last_near_launch = now;
    }
  }
  const bool has_waited = now - *stage.last_near_launch >= stage.policy.locality_wait;
  while (!free_.empty()) {
    const std::optional<uint32_t> task = stage.queue.Pop(has_waited);
    if (!task.has_value()) break;
    Launch(stage, *task, NextFree(stage.tasks[*task].failed_on), now);
  }
}

void Scheduler::Speculate(Moment now) {
  for (StageState* stage : active_) {
    if (free_.empty() || stage->is_blocked || !stage->queue.empty()) continue;
    const std::optional<Duration> patience = stage->policy.Patience(stage->times, stage->unfinished);
    if (!patience.has_value()) continue;
    for (uint32_t task = 0; task < stage->tasks.size() && !free_.empty(); ++task) {
      if (stage->tasks[task].running.size() != 1) continue;
      const AttemptState& attempt = attempts_.at(stage->tasks[task].running.front());
      if (now - attempt.start <= *patience) continue;
      const ExecutorId other = NextFree(attempt.executor);
      if (other != attempt.executor) Launch(*stage, task, other, now);
    }
  }
}

/// Takes them in turn, to spread a small stage. It gives `avoided` only if no other is free.
ExecutorId Scheduler::NextFree(ExecutorId avoided) {
  const auto after = [&](ExecutorId id) {
    const auto next = free_.upper_bound(id);
    return next == free_.end() ? *free_.begin() : *next;
  };
  last_chosen_ = after(last_chosen_);
  if (last_chosen_ == avoided) last_chosen_ = after(avoided);
  return last_chosen_;
}

void Scheduler::Launch(StageState& stage, uint32_t task, ExecutorId id, Moment now) {
  ExecutorState& executor = executors_.at(id);
  if (std::exchange(executor.manifest, manifest_) != manifest_) Send(id, manifest_);
  if (!std::exchange(stage.presence[id].is_loaded, true)) Send(id, stage.load);
  for (const StageState::Input& input : stage.inputs) SendLocations(*input.stage, id);

  TaskState& state = stage.tasks[task];
  ScheduledJob& job = *stage.owner;
  messages::Order order;
  messages::Launch& launch = *order.mutable_launch();
  launch.set_stage(stage.id);
  launch.set_attempt(next_attempt_++);
  launch.set_task(task);
  launch.set_executor_cores(executor.status.info.cores);
  launch.set_earlier_attempts(state.attempts++);
  launch.set_shown_stage(job.shown_stages.at(stage.id));
  launch.set_argument(stage.spec.tasks[task].argument);
  AddPairs(job.entry->labels().properties, *launch.mutable_properties());
  Send(id, Seal(order));

  AttemptState attempt{&stage, &job, task, launch.earlier_attempts(), id, now};
  if (stage.gives_results()) attempt.results = BlockSet::Create({}, 1, {}, job.file);
  attempts_.emplace(launch.attempt(), std::move(attempt));
  state.running.push_back(launch.attempt());
  job.entry->StartAttempt(launch.shown_stage());
  ++executor.status.active_tasks;
  UpdateFree(executor);
}

void Scheduler::SendLocations(StageState& stage, ExecutorId id) {
  if (stage.locations == nullptr) {
    messages::Order order;
    messages::Locations& locations = *order.mutable_locations();
    locations.set_stage(stage.id);
    for (const TaskState& task : stage.tasks) {
      locations.add_executors(task.executor);
      locations.add_attempts(task.attempt);
      if (task.is_done)
        (*locations.mutable_addresses())[task.executor] = executors_.at(task.executor).status.info.address;
    }
    stage.locations = Seal(order);
  }
  if (std::exchange(stage.presence[id].locations, stage.locations) != stage.locations) Send(id, stage.locations);
}

void Scheduler::UpdateFree(const ExecutorState& executor) {
  const ExecutorStatus& status = executor.status;
  if (status.active_tasks < status.info.cores && !executor.is_suspect) {
    free_.insert(status.info.id);
  } else {
    free_.erase(status.info.id);
  }
}

void Scheduler::OnProgress(messages::Progress& progress, std::vector<Buffer> results, Moment now) {
  const int64_t id = progress.attempt();
  const auto found = attempts_.find(id);
  if (found == attempts_.end() || closed_.has_value()) return;
  const AttemptState& attempt = found->second;
  if (attempt.stage == nullptr) {
    if (progress.outcome_case() != messages::Progress::OUTCOME_NOT_SET) Finish(id, now, "Given up.");
    return;
  }
  for (Buffer& block : results) attempt.results->AddBytes(std::move(block), 0);
  if (progress.has_success()) {
    Succeed(id, *progress.mutable_success(), now);
  } else if (progress.has_lost_input()) {
    LoseInput(id, progress.lost_input(), now);
  } else if (progress.has_failure()) {
    FailAttempt(id, ErrorOf(progress.failure()), CauseOf(progress.failure().error_class()), now);
  }
}

/// Frees the slot, and tells the job's status.
Scheduler::AttemptState Scheduler::Finish(int64_t id, Moment now, std::string error, const Traffic& traffic) {
  AttemptState attempt = std::move(attempts_.extract(id).mapped());
  if (const auto found = executors_.find(attempt.executor); found != executors_.end()) {
    ExecutorStatus& status = found->second.status;
    --status.active_tasks;
    if (attempt.stage != nullptr) ++(error.empty() ? status.completed_tasks : status.failed_attempts);
    UpdateFree(found->second);
  }
  if (attempt.stage == nullptr) return attempt;
  std::erase(attempt.stage->tasks[attempt.task].running, id);
  if (attempt.job == nullptr) return attempt;
  const auto end = std::chrono::system_clock::now();
  attempt.job->entry->EndAttempt(attempt.job->shown_stages.at(attempt.stage->id), {.partition = attempt.task,
                                                                                   .attempt = attempt.number,
                                                                                   .executor = attempt.executor,
                                                                                   .start = end - (now - attempt.start),
                                                                                   .end = end,
                                                                                   .traffic = traffic,
                                                                                   .error = std::move(error)});
  return attempt;
}

void Scheduler::Succeed(int64_t id, messages::Success& success, Moment now) {
  const uint64_t shuffled = attempts_.at(id).stage->gives_results() ? 0 : success.bytes_written();
  AttemptState attempt = Finish(id, now, "", {success.input_bytes(), success.bytes_read(), shuffled});
  StageState& stage = *attempt.stage;
  TaskState& task = stage.tasks[attempt.task];
  GiveUp(task);
  task.is_wanted = false;
  stage.times.push_back(now - attempt.start);
  if (--stage.unfinished == 0) needs_plan_ = true;

  const bool has_changed = stage.Accept(attempt.task, attempt.executor, id, success);
  if (stage.gives_results()) {
    attempt.results->Seal();
    task.result = std::move(attempt.results);
    stage.collector->on_change();
  } else if (has_changed) {
    Invalidate(stage, attempt.task);
  }
}

/// Without a `cause`, the failure does not count against the task.
void Scheduler::FailAttempt(int64_t id, const QueryError& error, std::optional<FailureCause> cause, Moment now) {
  const AttemptState attempt = Finish(id, now, Format("Failed: {}", error.what()));
  if (attempt.stage == nullptr) return;
  StageState& stage = *attempt.stage;
  TaskState& task = stage.tasks[attempt.task];
  Discard(attempt.executor, stage.id, id);  // It is the driver that failed it, if the results found no room.
  task.failed_on = attempt.executor;
  if (cause.has_value() && !task.failures.Add(*cause, stage.policy.limits)) {
    FailJobs(stage, error);
  } else if (task.running.empty() && !stage.is_blocked) {
    stage.queue.Push(attempt.task, stage.PreferredFor(attempt.task));
  }
}

void Scheduler::LoseInput(int64_t id, const messages::LostInput& lost, Moment now) {
  StageState::Input& input = attempts_.at(id).stage->inputs.at(lost.input());
  const TaskState& output = input.stage->tasks.at(lost.task());
  std::optional<FailureCause> cause;
  if (lost.attempt() == kNoAttempt) {
    input.is_narrow = false;  // It reads more than it said.
    needs_plan_ = true;
  } else if (lost.attempt() == output.attempt) {  // Otherwise the loss is old news.
    cause = FailureCause::kLostInput;
    ExecutorState& holder = executors_.at(output.executor);
    holder.is_suspect = true;
    UpdateFree(holder);
    Ping(holder, now);
    DropOutputs(holder.status.info.id);
  }
  FailAttempt(id, {kFetchFailed, lost.reason()}, cause, now);
}

/// Whatever the running attempts of the task still report is ignored.
void Scheduler::GiveUp(TaskState& task) {
  for (const int64_t id : std::exchange(task.running, {})) {
    AttemptState& attempt = attempts_.at(id);
    if (attempt.job != nullptr) attempt.job->entry->DropAttempt(attempt.job->shown_stages.at(attempt.stage->id));
    Discard(attempt.executor, attempt.stage->id, id);
    attempt = {.executor = attempt.executor};
  }
}

void Scheduler::Discard(ExecutorId executor, int64_t stage, int64_t attempt) {
  if (!executors_.contains(executor)) return;
  messages::Order order;
  order.mutable_discard()->set_stage(stage);
  order.mutable_discard()->set_attempt(attempt);
  Send(executor, Seal(order));
}

}  // namespace firesteel::core
