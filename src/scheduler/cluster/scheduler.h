#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "scheduler/cluster/cluster.h"
#include "scheduler/cluster/stage_state.h"
#include "scheduler/job_board.h"

namespace firesteel::core {

/// A job, from Scheduler::Submit() to Scheduler::End().
struct ScheduledJob {
  /// Unless it has ended already.
  void Fail(const QueryError& cause);

  bool collects() const { return file != nullptr; }

  // From its caller.
  std::vector<int64_t> targets;
  JobBoard::Entry* entry = nullptr;
  std::shared_ptr<ScratchFile> file;  ///< For results that wait. Set if it collects those of its one target.
  std::function<void()> on_change;    ///< It has failed or is complete, or a result has come.

  // For its caller.
  std::optional<QueryError> error;
  bool is_complete = false;  ///< No task of it has to run any more.

  // The scheduler's own.
  std::set<int64_t> needed;                 ///< The stages that it waits for now.
  std::map<int64_t, int64_t> shown_stages;  ///< Every stage that it has met, with its id on the board.
};

struct TaskUpdate {
  const StageSpec* stage = nullptr;
  uint32_t task = 0;
  int64_t key = 0;
  std::string value;
};

/// Decides what runs where. It is a state machine without threads, locks or a clock: events change what it knows, and
/// Dispatch() then sends what follows from that.
///
/// There is no code for recovery as such. A job says which outputs it wants; what has to run is derived from that and
/// from the outputs that exist, and is derived again whenever a stage ends or an output is lost.
class Scheduler {
 public:
  Scheduler(const Settings& settings, Transport& transport);

  /// `load` tells an executor what the stage is.
  void AddStage(const Stage& stage, Message load);
  void RemoveStage(int64_t id);
  void FreeOutputs(int64_t id);

  /// Says whether it could.
  bool CutLineage(int64_t id);
  const StageState& FindStage(int64_t id) const { return *stages_.at(id); }

  /// Each executor is sent it before its next task.
  void SetManifest(Message manifest) { manifest_ = std::move(manifest); }

  void Submit(ScheduledJob& job);

  /// The blocks of a task of a job that collects, or nullptr if they are not ready.
  BlockSet::Lease TakeResult(const ScheduledJob& job, uint32_t task);

  /// Stops what only this job needed. Gives the updates of its stages that have not been given before.
  std::vector<TaskUpdate> End(ScheduledJob& job);

  void AddExecutor(ExecutorInfo info, Moment now);
  void RemoveExecutor(ExecutorId id, std::string_view reason, Moment now);
  void NoteAlive(ExecutorId id, Moment now);
  void OnProgress(messages::Progress& progress, std::vector<Buffer> results, Moment now);

  /// Jobs fail from now on, and the transport is not used again.
  void Close(std::string_view reason);

  /// Looks for silent executors and for stragglers. Call it often while a job runs.
  void Tick(Moment now);
  void Dispatch(Moment now);

  /// It ignores an executor that has gone.
  void Send(ExecutorId id, Message message);

  std::vector<ExecutorStatus> Executors() const;

  /// Whether an attempt that was given up may still be running.
  bool HasAbandonedAttempts() const;

 private:
  struct ExecutorState {
    ExecutorStatus status;
    Moment last_heard;
    std::optional<Moment> pinged;
    bool is_suspect = false;  ///< A peer could not reach it, so it gets no task until it is heard from.
    Message manifest;
  };

  /// It holds its slot until its executor says that it has ended.
  struct AttemptState {
    StageState* stage = nullptr;  ///< Null once it is given up.
    ScheduledJob* job = nullptr;  ///< Whose status shows it, if that job is still running.
    uint32_t task = 0;
    uint32_t number = 0;
    ExecutorId executor = kNowhere;
    Moment start;
    BlockSet::Lease results;
  };

  /// For some stages, consumers before their inputs, a mark for each task.
  using TaskMarks = std::map<int64_t, std::vector<bool>, std::greater<>>;

  // What has to run: planning.cpp.
  void Plan();
  void PlanJob(ScheduledJob& job);
  void Want(ScheduledJob& job, StageState& stage, const std::vector<bool>& tasks, TaskMarks& inputs);
  void Show(ScheduledJob& job, const std::set<int64_t>& stages);
  void Requeue(StageState& stage);
  void Retire(StageState& stage);
  void DropOutput(StageState& stage, uint32_t task);
  void DropOutputs(ExecutorId executor);
  void Invalidate(StageState& origin, uint32_t task);
  void FailJobs(const StageState& stage, const QueryError& error);

  // Where it runs, and how it ends: attempts.cpp.
  void Fill(StageState& stage, Moment now);
  void Speculate(Moment now);
  ExecutorId NextFree(ExecutorId avoided);
  void Launch(StageState& stage, uint32_t task, ExecutorId id, Moment now);
  void SendLocations(StageState& stage, ExecutorId id);
  void UpdateFree(const ExecutorState& executor);
  AttemptState Finish(int64_t id, Moment now, std::string error, const Traffic& traffic = {});
  void Succeed(int64_t id, messages::Success& success, Moment now);
  void FailAttempt(int64_t id, const QueryError& error, std::optional<FailureCause> cause, Moment now);
  void LoseInput(int64_t id, const messages::LostInput& lost, Moment now);
  void GiveUp(TaskState& task);
  void Discard(ExecutorId executor, int64_t stage, int64_t attempt);

  // scheduler.cpp.
  void Ping(ExecutorState& executor, Moment now);
  void CheckExecutors(Moment now);

  Transport& transport_;
  const Duration heartbeat_interval_;
  const Duration silence_limit_;
  const Duration vacancy_limit_;
  std::optional<std::string> closed_;  ///< Why.

  std::unordered_map<int64_t, std::unique_ptr<StageState>> stages_;
  std::vector<ScheduledJob*> jobs_;  ///< Oldest first.
  std::vector<StageState*> active_;  ///< Those with wanted tasks, in the order of their jobs.
  bool needs_plan_ = false;

  std::map<ExecutorId, ExecutorState> executors_;
  std::set<ExecutorId> free_;  ///< Those that can take a task.
  ExecutorId last_chosen_ = kNowhere;
  Message manifest_;
  std::unordered_map<int64_t, AttemptState> attempts_;
  int64_t next_attempt_ = 0;
  Moment last_tick_;
  std::optional<Moment> vacant_since_;  ///< Jobs have been waiting without any executor.
};

}  // namespace firesteel::core
