#include "scheduler/job.h"

#include <algorithm>
#include <exception>
#include <utility>

#include "base/threads.h"

namespace firesteel::core {
namespace {

FailureCause CauseOf(const std::exception& error) {
  const auto* known = dynamic_cast<const QueryError*>(&error);
  return known == nullptr ? FailureCause::kTask : core::CauseOf(known->error_class().name);
}

}  // namespace

Job::Job(JobScheduler& scheduler, const JobRequest& request, QueryContext& context)
    : scheduler_(scheduler),
      context_(context),
      limits_(context.settings(), /*usual_attempts=*/1),
      partitions_(request.ChosenPartitions()),
      entry_(scheduler, request.labels, context) {
  std::set<const RddNode*> seen;
  if (!partitions_.empty()) RunOnDeepStack([&] { FindShuffles(*request.rdd, seen); });
  for (const auto& shuffle : shuffles_) {
    stages_.push_back(entry_.AddStage(shuffle->input().name(), shuffle->input().partitions()));
  }
  stages_.push_back(entry_.AddStage(request.rdd->name(), partitions_.size()));
}

/// Inputs first. What lies behind a complete shuffle is not needed.
void Job::FindShuffles(const RddNode& rdd, std::set<const RddNode*>& seen) {
  if (!seen.insert(&rdd).second) return;
  const std::shared_ptr<const Recipe> recipe = rdd.recipe();
  auto shuffle = std::dynamic_pointer_cast<const Shuffle>(recipe);
  if (shuffle == nullptr || !shuffle->is_complete()) {
    for (const RddPtr& input : recipe->inputs()) FindShuffles(*input, seen);
  }
  if (shuffle != nullptr) shuffles_.push_back(std::move(shuffle));
}

void Job::RunShuffles() {
  try {
    for (size_t stage = 0; stage < shuffles_.size(); ++stage) {
      const Shuffle& shuffle = *shuffles_[stage];
      const std::unique_lock turn = shuffle.WaitToWrite(context_);
      const std::vector<uint32_t> tasks = shuffle.MissingTasks();
      entry_.SetState(stages_[stage], tasks.empty() ? RunState::kSkipped : RunState::kRunning);
      RunInTurn(tasks.size(), [&](size_t index) {
        RunAttempts(stage, tasks[index], [&](Attempt& attempt) { shuffle.RunMapTask(tasks[index], attempt); });
      });
      if (!tasks.empty()) entry_.SetState(stages_[stage], RunState::kSucceeded);
    }
  } catch (...) {
    entry_.MarkFailed();
    throw;
  }
  entry_.SetState(stages_.back(), RunState::kRunning);
}

void Job::RunTasks(const Work& work, const std::function<void(size_t)>& after) {
  RunInTurn(partitions_.size(), [&](size_t index) {
    RunTask(index, work);
    if (after) after(index);
  });
}

void Job::RunTask(size_t index, const Work& work) {
  try {
    RunAttempts(shuffles_.size(), partitions_[index], [&](Attempt& attempt) { work(index, attempt); });
  } catch (...) {
    entry_.MarkFailed();
    throw;
  }
}

/// The first error cancels the other tasks, and is the one that is thrown.
void Job::RunInTurn(size_t count, const std::function<void(size_t)>& run) {
  std::once_flag failed;
  std::exception_ptr error;
  ParallelFor(context_.threads(), count, [&](size_t index) {
    try {
      context_.ThrowIfCancelled();
      run(index);
    } catch (...) {
      std::call_once(failed, [&] { error = std::current_exception(); });
      context_.Cancel();
    }
  });
  if (!error) return;
  entry_.MarkFailed();
  std::rethrow_exception(error);
}

void Job::RunAttempts(size_t stage, uint32_t partition, const std::function<void(Attempt&)>& work) {
  TaskIdentity identity{.stage = stages_[stage], .partition = partition, .properties = entry_.labels().properties};
  for (Failures failures;; ++identity.attempt) {
    identity.attempt_id = scheduler_.next_attempt_++;
    Attempt::Counters counters;
    Attempt attempt(scheduler_, context_, identity, counters);
    try {
      RunAttempt(stage, attempt, work);
    } catch (const std::exception& error) {
      context_.ThrowIfCancelled();
      if (!failures.Add(CauseOf(error), limits_)) throw;
      continue;
    }
    attempt.CommitUpdates();
    return;
  }
}

void Job::RunAttempt(size_t stage, Attempt& attempt, const std::function<void(Attempt&)>& work) {
  entry_.StartAttempt(stages_[stage]);
  const auto start = std::chrono::system_clock::now();
  const auto record = [&](std::string error) {
    const Attempt::Counters& counters = attempt.counters();
    entry_.EndAttempt(stages_[stage], {.partition = attempt.identity().partition,
                                       .attempt = attempt.identity().attempt,
                                       .start = start,
                                       .end = std::chrono::system_clock::now(),
                                       .traffic = {counters.input, counters.shuffle_read, counters.shuffle_written},
                                       .error = std::move(error)});
  };
  try {
    work(attempt);
  } catch (const std::exception& error) {
    record(Format("Failed: {}", error.what()));
    throw;
  }
  record("");
}

}  // namespace firesteel::core
