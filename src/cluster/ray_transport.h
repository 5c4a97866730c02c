#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "base/child_process.h"
#include "cluster/frames.h"

namespace firesteel::core {

inline constexpr ErrorClass kClusterUnavailable{"CLUSTER_UNAVAILABLE", "08001"};

/// Reaches executors through a Python child, the bridge, which is this application's driver as far as Ray knows. The
/// bridge ends the executors when its socket closes, so they never outlive this process.
class RayTransport final : public Transport {
 public:
  /// `request` is JSON that tells the bridge which cluster to use, and what to ask of it.
  RayTransport(const std::string& python, std::string_view request);
  ~RayTransport() override;

  void Start(ClusterEvents& events) override;
  void Send(ExecutorId executor, Message message) override;
  void Dismiss(ExecutorId executor) override;

  /// Waits for the executors that the cluster has room for now. Throws if it cannot be used.
  void AwaitFirstExecutors();

 private:
  struct Outgoing {
    FrameKind kind = FrameKind::kMessage;
    ExecutorId executor = 0;
    Message body;
  };

  void Enqueue(Outgoing frame);
  void WriteQueued();
  void ReadEvents(ClusterEvents& events);
  std::string ReportUntilClosed(ClusterEvents& events);  ///< Gives why the bridge has ended.
  void Report(const BridgeFrame& frame, ClusterEvents& events);

  Descriptor socket_;
  ChildProcess bridge_;
  std::thread reader_;
  std::thread writer_;

  std::mutex mutex_;  ///< Guards the rest.
  std::condition_variable has_queued_;
  std::condition_variable changed_;
  std::deque<Outgoing> queue_;
  std::optional<std::string> failure_;  ///< Set once the bridge has ended.
  bool is_settled_ = false;
  bool is_stopping_ = false;
};

}  // namespace firesteel::core
