// Which tasks have to run, given what the jobs want and which outputs exist.

#include <algorithm>
#include <ranges>
#include <utility>

#include "scheduler/cluster/scheduler.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kCheckpointLost{"CHECKPOINT_RDD_BLOCK_ID_NOT_FOUND", "56000"};

}  // namespace

/// It takes time in proportion to the tasks of the stages that are unfinished, so no single task's end calls it.
void Scheduler::Plan() {
  needs_plan_ = false;
  const std::vector<StageState*> before = std::exchange(active_, {});
  for (StageState* stage : before) {
    stage->owner = nullptr;
    stage->unfinished = 0;
    stage->is_blocked = false;
    for (TaskState& task : stage->tasks) task.is_wanted = false;
  }
  for (ScheduledJob* job : jobs_) PlanJob(*job);
  for (StageState* stage : active_) Requeue(*stage);
  for (StageState* stage : before) {
    if (stage->owner != nullptr) continue;
    Requeue(*stage);
    Retire(*stage);
  }
}

void Scheduler::PlanJob(ScheduledJob& job) {
  const std::set<int64_t> needed_before = std::exchange(job.needed, {});
  if (job.error.has_value() || job.is_complete) return;

  TaskMarks marks;
  for (const int64_t id : job.targets) marks[id].assign(stages_.at(id)->tasks.size(), true);
  std::set<int64_t> met;
  while (!marks.empty()) {
    const auto next = marks.extract(marks.begin());
    met.insert(next.key());
    Want(job, *stages_.at(next.key()), next.mapped(), marks);
  }

  Show(job, met);
  for (const int64_t id : needed_before) {
    if (!job.needed.contains(id)) job.entry->SetState(job.shown_stages.at(id), RunState::kSucceeded);
  }
  if (job.error.has_value()) return;
  job.is_complete = job.needed.empty();
  if (job.is_complete) job.on_change();
}

/// Of the marked `tasks`, those without an output have to run, and so need their own inputs.
void Scheduler::Want(ScheduledJob& job, StageState& stage, const std::vector<bool>& tasks, TaskMarks& inputs) {
  std::vector<uint32_t> missing;
  for (uint32_t task = 0; task < tasks.size(); ++task) {
    if (tasks[task] && !stage.tasks[task].is_done) missing.push_back(task);
  }
  if (missing.empty()) return;
  if (!stage.has_lineage) {
    needs_plan_ = true;  // Without this job.
    return job.Fail({kCheckpointLost, Format("Partition {} of a local checkpoint was lost with its executor. Use "
                                             "checkpoint(), which writes files, to survive that.",
                                             missing.front())});
  }

  job.needed.insert(stage.id);
  if (stage.owner == nullptr) {
    stage.owner = &job;
    active_.push_back(&stage);
  }
  for (const auto [input, is_narrow] : stage.inputs) {
    std::vector<bool>& marks = inputs[input->id];
    marks.resize(input->tasks.size());
    if (is_narrow) continue;
    marks.assign(marks.size(), true);
    stage.is_blocked |= !input->is_complete();
  }
  for (const uint32_t task : missing) {
    if (!std::exchange(stage.tasks[task].is_wanted, true)) ++stage.unfinished;
    for (const TaskOfInput& read : stage.spec.tasks[task].reads) {
      const StageState& input = *stage.inputs[read.input].stage;
      inputs[input.id][read.task] = true;
      stage.is_blocked |= !input.tasks[read.task].is_done;
    }
  }
}

void Scheduler::Show(ScheduledJob& job, const std::set<int64_t>& stages) {
  for (const int64_t id : stages) {
    if (job.shown_stages.contains(id)) continue;
    const StageState& stage = *stages_.at(id);
    job.shown_stages.emplace(id, job.entry->AddStage(stage.spec.name, stage.tasks.size()));
  }
}

void Scheduler::Requeue(StageState& stage) {
  stage.queue = {};
  for (uint32_t index = 0; index < stage.tasks.size(); ++index) {
    TaskState& task = stage.tasks[index];
    if (!task.is_wanted) {
      GiveUp(task);
      task.attempts = 0;
      task.failures = {};
    } else if (task.running.empty() && !stage.is_blocked) {
      stage.queue.Push(index, stage.PreferredFor(index));
    }
  }
  if (stage.queue.empty()) stage.last_near_launch.reset();
}

/// The executors free its programs, and load them anew if it runs again.
void Scheduler::Retire(StageState& stage) {
  stage.times = {};
  messages::Order order;
  order.set_unload_stage(stage.id);
  const Message message = Seal(order);
  for (auto& [executor, presence] : stage.presence) {
    if (std::exchange(presence.is_loaded, false)) Send(executor, message);
  }
}

void Scheduler::DropOutput(StageState& stage, uint32_t task) {
  Discard(stage.tasks[task].executor, stage.id, stage.tasks[task].attempt);
  stage.Lose(task);
  needs_plan_ = true;
}

void Scheduler::DropOutputs(ExecutorId executor) {
  for (const std::unique_ptr<StageState>& stage : std::views::values(stages_)) {
    // What cannot be computed again is not given up while its executor lives.
    if (!stage->presence.contains(executor) || (!stage->has_lineage && executors_.contains(executor))) continue;
    for (uint32_t task = 0; task < stage->tasks.size(); ++task) {
      if (stage->tasks[task].executor == executor) DropOutput(*stage, task);
    }
  }
}

/// The task has given another output than the one that was lost. Whatever came from that one, at any remove, no longer
/// fits what will come from this one.
void Scheduler::Invalidate(StageState& origin, uint32_t task) {
  std::map<int64_t, std::vector<bool>> stale;  // Inputs before their consumers.
  stale[origin.id].resize(origin.tasks.size());
  stale[origin.id][task] = true;
  for (const auto& [id, marks] : stale) {
    StageState& stage = *stages_.at(id);
    if (!std::ranges::contains(marks, true)) continue;
    for (const StageState* consumer : stage.consumers) consumer->FindReaders(stage, marks, stale[consumer->id]);
    const bool has_all_results = stage.collector != nullptr && stage.collector->is_complete;
    if (&stage == &origin || has_all_results) continue;

    Retire(stage);  // Its programs may hold something that they made of the old input.
    for (uint32_t index = 0; index < marks.size(); ++index) {
      if (!marks[index]) continue;
      TaskState& reader = stage.tasks[index];
      GiveUp(reader);
      DropOutput(stage, index);
      reader.checksum.reset();
      reader.updates.clear();
    }
  }
  needs_plan_ = true;
}

}  // namespace firesteel::core
