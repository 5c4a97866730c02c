#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "scheduler/cluster/transport.h"

namespace firesteel::core {

/// Runs the tasks that the driver sends, on pooled threads, and keeps their outputs. Thread-safe.
class ClusterExecutor {
 public:
  /// `folder` is this executor's own, and the caller's to remove. It takes the place of spark.local.dir,
  /// and holds the files that the driver ships. Outputs that spill there have no names, so they go with the process.
  ClusterExecutor(ExecutorId id, std::filesystem::path folder, Peers& peers);
  ClusterExecutor(const ClusterExecutor&) = delete;
  ClusterExecutor& operator=(const ClusterExecutor&) = delete;

  /// Cancels its tasks and waits for them.
  ~ClusterExecutor();

  /// Takes the driver's messages, one at a time and in order. It never waits for a task. If it throws, the executor is
  /// of no more use.
  void Receive(std::string_view message);

  /// Answers Peers::Fetch() of another executor. If it throws, that call must throw too.
  Buffer Serve(std::string_view request);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace firesteel::core
