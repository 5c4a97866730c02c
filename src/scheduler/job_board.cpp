#include "scheduler/job_board.h"

#include <algorithm>
#include <memory>
#include <utility>

namespace firesteel::core {
namespace {

constexpr size_t kRetainedJobs = 1000;
constexpr size_t kRetainedAttempts = 1000;

void Add(const Traffic& more, Traffic& total) {
  total.input += more.input;
  total.shuffle_read += more.shuffle_read;
  total.shuffle_written += more.shuffle_written;
}

}  // namespace

JobBoard::Entry::Entry(JobBoard& board, JobLabels labels, QueryContext& context) : board_(board) {
  const std::scoped_lock lock(board_.mutex_);
  auto& jobs = board_.jobs_;
  const auto oldest = std::ranges::find_if(jobs, [](const auto& job) { return job.second.context == nullptr; });
  if (jobs.size() >= kRetainedJobs && oldest != jobs.end()) jobs.erase(oldest);
  const int64_t id = board_.next_job_++;
  record_ = &jobs[id];
  *record_ = {.status = {.id = id, .labels = std::move(labels)}, .context = &context};
}

JobBoard::Entry::~Entry() {
  const std::scoped_lock lock(board_.mutex_);
  JobStatus& status = record_->status;
  if (status.state == RunState::kRunning) status.state = RunState::kSucceeded;
  for (StageStatus& stage : status.stages) {
    if (stage.state == RunState::kRunning) stage.state = status.state;
    if (stage.state == RunState::kPending) stage.state = RunState::kSkipped;
    stage.active_tasks = 0;
  }
  record_->context = nullptr;
}

int64_t JobBoard::Entry::AddStage(std::string name, uint32_t tasks) {
  const std::scoped_lock lock(board_.mutex_);
  record_->status.stages.push_back({.id = board_.next_stage_, .name = std::move(name), .tasks = tasks});
  return board_.next_stage_++;
}

StageStatus& JobBoard::Entry::Find(int64_t stage) {
  return *std::ranges::lower_bound(record_->status.stages, stage, {}, &StageStatus::id);
}

void JobBoard::Entry::SetState(int64_t stage, RunState state) {
  const std::scoped_lock lock(board_.mutex_);
  Find(stage).state = state;
}

void JobBoard::Entry::StartAttempt(int64_t stage) {
  const std::scoped_lock lock(board_.mutex_);
  StageStatus& status = Find(stage);
  status.state = RunState::kRunning;
  ++status.active_tasks;
}

void JobBoard::Entry::EndAttempt(int64_t stage, AttemptStatus attempt) {
  const std::scoped_lock lock(board_.mutex_);
  StageStatus& status = Find(stage);
  --status.active_tasks;
  if (attempt.error.empty()) {
    ++status.completed_tasks;
    Add(attempt.traffic, status.traffic);
    Add(attempt.traffic, board_.traffic_);
  } else {
    ++status.failed_attempts;
  }
  if (status.attempts.size() < kRetainedAttempts) status.attempts.push_back(std::move(attempt));
}

void JobBoard::Entry::DropAttempt(int64_t stage) {
  const std::scoped_lock lock(board_.mutex_);
  --Find(stage).active_tasks;
}

void JobBoard::Entry::MarkFailed() {
  const std::scoped_lock lock(board_.mutex_);
  record_->status.state = RunState::kFailed;
}

void JobBoard::Cancel(const std::function<bool(const JobLabels&)>& test) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [id, job] : jobs_) {
    if (job.context != nullptr && test(job.status.labels)) job.context->Cancel();
  }
  for (const auto& [query, labels] : queries_) {
    if (test(labels)) query->Cancel();
  }
}

void JobBoard::RunCancellably(const JobLabels& labels, QueryContext& query, const std::function<void()>& run) {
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

std::vector<JobStatus> JobBoard::Jobs() const {
  const std::scoped_lock lock(mutex_);
  std::vector<JobStatus> all;
  all.reserve(jobs_.size());
  for (const auto& [id, job] : jobs_) all.push_back(job.status);
  return all;
}

Traffic JobBoard::TotalTraffic() const {
  const std::scoped_lock lock(mutex_);
  return traffic_;
}

}  // namespace firesteel::core
