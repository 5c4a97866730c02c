#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

// What jobs, stages and tasks have done so far.
namespace firesteel::core {

enum class RunState : uint8_t { kPending, kRunning, kSucceeded, kFailed, kSkipped };

/// What a thread of the driver says about the jobs that it starts.
struct JobLabels {
  std::string group;
  std::string description;
  std::vector<std::string> tags;
  std::map<std::string, std::string> properties;  ///< Tasks can read them.
};

/// In bytes.
struct Traffic {
  uint64_t input = 0;
  uint64_t shuffle_read = 0;
  uint64_t shuffle_written = 0;
};

/// An attempt that has ended.
struct AttemptStatus {
  uint32_t partition = 0;
  uint32_t attempt = 0;
  int32_t executor = -1;  ///< On a cluster.
  std::chrono::system_clock::time_point start;
  std::chrono::system_clock::time_point end;
  Traffic traffic;
  std::string error;  ///< Empty if it succeeded.
};

struct StageStatus {
  int64_t id = 0;
  std::string name;
  RunState state = RunState::kPending;  ///< kSkipped if an earlier job left its output.
  uint32_t tasks = 0;
  uint32_t active_tasks = 0;
  uint32_t completed_tasks = 0;
  uint32_t failed_attempts = 0;
  Traffic traffic;                      ///< Of the attempts that succeeded.
  std::vector<AttemptStatus> attempts;  ///< The first thousand.
};

struct JobStatus {
  int64_t id = 0;
  JobLabels labels;
  RunState state = RunState::kRunning;
  std::vector<StageStatus> stages;  ///< In the order that they run. The last gives the result.
};

}  // namespace firesteel::core
