#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/duration_setting.h"
#include "base/memory.h"
#include "base/query_context.h"

// All that the scheduler needs of processes and networks. Messages, requests and replies are opaque bytes.
namespace firesteel::core {

/// How long an executor may leave the driver or a peer without an answer.
inline const DurationSetting kNetworkTimeout{"spark.network.timeout", "120s", std::chrono::seconds(1)};

/// Chosen by the transport, from 0 up, and never used twice: a replacement is a new executor.
using ExecutorId = int32_t;

/// Under 2 GiB. Many executors may be sent the same one.
using Message = std::shared_ptr<const std::string>;

struct ExecutorInfo {
  ExecutorId id = 0;
  std::string host;     ///< For people.
  std::string address;  ///< What its peers give to Peers::Fetch().
  uint32_t cores = 1;
};

/// What a transport tells the driver. Call it from any thread, but in order for each executor. No call waits for long.
class ClusterEvents {
 public:
  virtual ~ClusterEvents() = default;

  virtual void OnAdded(ExecutorInfo executor) = 0;

  /// A message from an executor that has been lost is ignored, and so is a second loss.
  virtual void OnMessage(ExecutorId executor, std::string_view message) = 0;
  virtual void OnLost(ExecutorId executor, std::string_view reason) = 0;

  /// No executor will come any more. Running and later jobs fail with `reason`.
  virtual void OnClosed(std::string_view reason) = 0;
};

/// The driver's way to its executors. Destroying it ends them, and no event follows that.
class Transport {
 public:
  virtual ~Transport() = default;

  /// Called once, first. It may report events before it returns.
  virtual void Start(ClusterEvents& events) = 0;

  // These two are called under the scheduler's lock. They only queue: they never wait, throw or report an event.

  /// The messages to one executor arrive in order, or else the executor is reported lost. Tasks, their cancellation
  /// and heartbeats are all messages.
  virtual void Send(ExecutorId executor, Message message) = 0;

  /// The scheduler has given up on a silent executor. Kill it, and start another if that is wanted.
  virtual void Dismiss(ExecutorId executor) = 0;
};

/// An executor's way to the driver and to other executors. Thread-safe.
class Peers {
 public:
  virtual ~Peers() = default;

  /// Messages arrive in the order of the calls. It may wait while the driver catches up, and never throws.
  virtual void SendToDriver(std::string message) = 0;

  /// What ClusterExecutor::Serve() gives for `request` at `address`: a few megabytes, unless one block is larger.
  /// Throws kCancelled soon after `context` is cancelled, and kOutOfMemory as any allocation does. Any other error,
  /// as after a timeout, counts against the peer.
  virtual Buffer Fetch(const std::string& address, const std::string& request, const QueryContext& context) = 0;
};

}  // namespace firesteel::core
