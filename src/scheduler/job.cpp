#include "scheduler/job.h"

#include <algorithm>
#include <charconv>
#include <exception>
#include <numeric>
#include <utility>

#include "base/threads.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNoSuchPartition{"INVALID_PARAMETER_VALUE.PARTITION", "22023", ErrorKind::kIllegalArgument};

constexpr size_t kRetainedJobs = 1000;
constexpr size_t kRetainedAttempts = 1000;
constexpr uint32_t kAttemptsWithLostWorkers = 4;

uint32_t MostAttempts(const Settings& settings) {
  int64_t attempts = settings.Get(kMaxTaskFailures);
  const std::string master = settings.Find("spark.master").value_or("");
  if (const size_t comma = master.find(','); master.starts_with("local[") && comma != std::string::npos) {
    const size_t digits = std::min(master.find_first_not_of(' ', comma + 1), master.size());
    std::from_chars(master.data() + digits, master.data() + master.size(), attempts);
  }
  return static_cast<uint32_t>(std::clamp<int64_t>(attempts, 1, INT32_MAX));
}

std::vector<uint32_t> ChosenPartitions(const JobRequest& request) {
  const uint32_t count = request.rdd->partitions();
  if (!request.partitions.has_value()) {
    std::vector<uint32_t> all(count);
    std::ranges::iota(all, 0U);
    return all;
  }
  for (const uint32_t partition : *request.partitions) {
    if (partition >= count) Fail(kNoSuchPartition, "There is no partition {} in an RDD of {}.", partition, count);
  }
  return *request.partitions;
}

bool IsWorkerLost(const std::exception& error) {
  const auto* known = dynamic_cast<const QueryError*>(&error);
  return known != nullptr && known->error_class().name == kWorkerLost.name;
}

void Add(const Traffic& more, Traffic& total) {
  total.input += more.input;
  total.shuffle_read += more.shuffle_read;
  total.shuffle_written += more.shuffle_written;
}

}  // namespace

Job::Job(JobScheduler& scheduler, const JobRequest& request, QueryContext& context)
    : scheduler_(scheduler),
      context_(context),
      labels_(request.labels),
      most_attempts_(MostAttempts(context.settings())),
      partitions_(ChosenPartitions(request)) {
  std::set<const RddNode*> seen;
  if (!partitions_.empty()) RunOnDeepStack([&] { FindShuffles(*request.rdd, seen); });

  JobStatus status{.labels = labels_};
  for (const auto& shuffle : shuffles_) {
    status.stages.push_back({.name = shuffle->input().name(), .tasks = shuffle->input().partitions()});
  }
  status.stages.push_back({.name = request.rdd->name(), .tasks = static_cast<uint32_t>(partitions_.size())});

  const std::scoped_lock lock(scheduler_.mutex_);
  status.id = scheduler_.next_job_++;
  first_stage_ = scheduler_.next_stage_;
  for (StageStatus& stage : status.stages) stage.id = scheduler_.next_stage_++;
  auto& jobs = scheduler_.jobs_;
  const auto oldest = std::ranges::find_if(jobs, [](const auto& job) { return job.second.context == nullptr; });
  if (jobs.size() >= kRetainedJobs && oldest != jobs.end()) jobs.erase(oldest);
  record_ = &jobs[status.id];
  *record_ = {.status = std::move(status), .context = &context_};
}

Job::~Job() {
  const std::scoped_lock lock(scheduler_.mutex_);
  JobStatus& status = record_->status;
  if (status.state == RunState::kRunning) status.state = RunState::kSucceeded;
  for (StageStatus& stage : status.stages) {
    if (stage.state == RunState::kRunning) stage.state = status.state;
    if (stage.state == RunState::kPending) stage.state = RunState::kSkipped;
  }
  record_->context = nullptr;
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
      SetState(stage, tasks.empty() ? RunState::kSkipped : RunState::kRunning);
      RunInTurn(tasks.size(), [&](size_t index) {
        RunAttempts(stage, tasks[index], [&](Attempt& attempt) { shuffle.RunMapTask(tasks[index], attempt); });
      });
      if (!tasks.empty()) SetState(stage, RunState::kSucceeded);
    }
  } catch (...) {
    MarkFailed();
    throw;
  }
  SetState(shuffles_.size(), RunState::kRunning);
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
    MarkFailed();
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
  MarkFailed();
  std::rethrow_exception(error);
}

void Job::RunAttempts(size_t stage, uint32_t partition, const std::function<void(Attempt&)>& work) {
  TaskIdentity identity{
      .stage = first_stage_ + static_cast<int64_t>(stage), .partition = partition, .properties = labels_.properties};
  for (uint32_t failures = 0;; ++identity.attempt) {
    identity.attempt_id = scheduler_.next_attempt_++;
    Attempt::Counters counters;
    Attempt attempt(scheduler_, context_, identity, counters);
    try {
      RunAttempt(stage, attempt, work);
    } catch (const std::exception& error) {
      context_.ThrowIfCancelled();
      const bool is_last = IsWorkerLost(error)
                               ? identity.attempt + 1 >= std::max(most_attempts_, kAttemptsWithLostWorkers)
                               : ++failures >= most_attempts_;
      if (is_last) throw;
      continue;
    }
    attempt.CommitUpdates();
    return;
  }
}

void Job::RunAttempt(size_t stage, Attempt& attempt, const std::function<void(Attempt&)>& work) {
  {
    const std::scoped_lock lock(scheduler_.mutex_);
    ++record_->status.stages[stage].active_tasks;
  }
  const auto start = std::chrono::system_clock::now();
  const auto record = [&](std::string error) {
    const Attempt::Counters& counters = attempt.counters();
    Record(stage, {.partition = attempt.identity().partition,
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

void Job::Record(size_t stage, AttemptStatus attempt) {
  const std::scoped_lock lock(scheduler_.mutex_);
  StageStatus& status = record_->status.stages[stage];
  --status.active_tasks;
  if (attempt.error.empty()) {
    ++status.completed_tasks;
    Add(attempt.traffic, status.traffic);
    Add(attempt.traffic, scheduler_.traffic_);
  } else {
    ++status.failed_attempts;
  }
  if (status.attempts.size() < kRetainedAttempts) status.attempts.push_back(std::move(attempt));
}

void Job::SetState(size_t stage, RunState state) {
  const std::scoped_lock lock(scheduler_.mutex_);
  record_->status.stages[stage].state = state;
}

void Job::MarkFailed() {
  const std::scoped_lock lock(scheduler_.mutex_);
  record_->status.state = RunState::kFailed;
}

}  // namespace firesteel::core
