#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "scheduler/block_set.h"
#include "scheduler/cluster/messages.h"
#include "scheduler/cluster/stage.h"
#include "scheduler/retries.h"

// What the driver knows of a stage: a constant amount for each task, partition and executor.
namespace firesteel::core {

using Moment = std::chrono::steady_clock::time_point;
using Duration = Moment::duration;

struct ScheduledJob;

/// The settings of a stage that the scheduler follows.
struct StagePolicy {
  explicit StagePolicy(const Settings& settings);

  /// How long an attempt may run before a second is started beside it. `times` are of the tasks that have succeeded.
  std::optional<Duration> Patience(std::vector<Duration>& times, size_t unfinished) const;

  RetryLimits limits;
  Duration locality_wait;
  bool speculates;
  double speculation_quantile;
  double speculation_multiplier;
  Duration least_patience;
  Duration first_patience;  ///< While too few have finished to compare with. Zero means no end.
};

/// The tasks of a stage that wait for a slot.
class TaskQueue {
 public:
  bool empty() const { return anywhere_.empty() && near_.empty(); }
  bool has_preferences() const { return !near_.empty(); }

  /// `preferred` may be kNowhere.
  void Push(uint32_t task, ExecutorId preferred);

  std::optional<uint32_t> PopNear(ExecutorId executor);

  /// One that has no preference, or else any if `overrules`.
  std::optional<uint32_t> Pop(bool overrules);

 private:
  std::deque<uint32_t> anywhere_;
  std::map<ExecutorId, std::deque<uint32_t>> near_;
};

struct TaskState {
  // Of the accepted attempt.
  bool is_done = false;
  ExecutorId executor = kNowhere;
  int64_t attempt = kNoAttempt;
  std::optional<uint64_t> checksum;  ///< It outlasts the output, for as long as anything was computed from that.
  BlockSet::Lease result;            ///< Until its job takes it.
  std::vector<std::pair<int64_t, std::string>> updates;  ///< Until a job ends.

  // These happen once, however often the task runs.
  bool is_measured = false;
  bool is_counted = false;

  // While some job needs it to run.
  bool is_wanted = false;
  uint32_t attempts = 0;
  Failures failures;
  ExecutorId failed_on = kNowhere;
  std::vector<int64_t> running;
};

struct StageState {
  struct Input {
    StageState* stage = nullptr;
    bool is_narrow = false;
  };

  /// What an executor has been sent.
  struct Presence {
    bool is_loaded = false;
    Message locations;
  };

  StageState(const Stage& stage, Message load);

  bool is_complete() const { return done == tasks.size(); }
  bool gives_results() const { return spec.partitions == 0; }
  ExecutorId PreferredFor(uint32_t task) const;

  /// Says whether it differs from an earlier output of the task, which others may have read.
  bool Accept(uint32_t task, ExecutorId executor, int64_t attempt, messages::Success& success);

  /// The task has to run again before it is read.
  void Lose(uint32_t task);

  /// Which tasks have read any of the `changed` tasks of `input`. They are added to `readers`.
  void FindReaders(const StageState& input, const std::vector<bool>& changed, std::vector<bool>& readers) const;

  const int64_t id;
  const StageSpec& spec;
  const Message load;
  const StagePolicy policy;
  std::vector<Input> inputs;
  std::set<StageState*> consumers;
  bool has_lineage = true;

  std::vector<TaskState> tasks;
  size_t done = 0;
  StageSizes sizes;
  Message locations;  ///< Made when it is needed, and dropped when an output comes or goes.
  std::map<ExecutorId, Presence> presence;

  // While some job needs it to run.
  ScheduledJob* owner = nullptr;      ///< The oldest of those jobs.
  ScheduledJob* collector = nullptr;  ///< The one that takes its results.
  size_t unfinished = 0;              ///< Of the wanted tasks.
  bool is_blocked = false;            ///< They lack some of their input.
  TaskQueue queue;
  std::optional<Moment> last_near_launch;
  std::vector<Duration> times;
};

}  // namespace firesteel::core
