#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/memory.h"

// Methods of gRPC services, as bytes in and bytes out. The server checks the token before any of them runs.
namespace firesteel::core {

/// The bytes of one response, in parts that are sent without being copied.
using RpcMessage = std::vector<Buffer>;

RpcMessage ToRpcMessage(std::string_view bytes);
size_t SizeOf(const RpcMessage& message);

/// gRPC's status codes.
enum class RpcCode : uint8_t { kOk = 0, kInternal = 13 };

struct RpcStatus {
  RpcCode code = RpcCode::kOk;
  std::string message;
  std::string details;  ///< A serialised google.rpc.Status.
};

/// One call from a client, with any number of requests and responses. Thread-safe.
class RpcCall {
 public:
  virtual ~RpcCall() = default;

  /// Waits for the next request. Nothing, once the client has sent its last or is gone. For one thread at a time.
  virtual std::optional<std::string> Receive() = 0;

  /// Queues a response and returns at once. It is dropped if the call is closed.
  virtual void Send(RpcMessage message) = 0;

  /// Ends the call once what is queued, and then `last`, has been sent. Only the first time counts.
  virtual void Finish(RpcStatus status, std::optional<RpcMessage> last = {}) = 0;

  /// The bytes that are queued.
  virtual size_t Backlog() const = 0;

  /// Whether the client cancelled the call or went away.
  virtual bool abandoned() const = 0;

  /// Whether it was abandoned because the client's own deadline passed, so that the client is likely still there.
  virtual bool timed_out() const = 0;

  /// `changed` runs, on a thread that it must not block, when the backlog has shrunk or the call is abandoned. It may
  /// run after the handler has returned, so it owns what it touches.
  virtual void Watch(std::function<void()> changed) = 0;
};

/// The one request of a call that takes one. Throws if there is none.
std::string ReceiveRequest(RpcCall& call);

/// A constant of this type adds a method to the server at start-up. `path` is "/package.Service/Method".
///
/// A handler runs on a thread of its own with a deep stack. The call is finished when the handler returns, and what it
/// throws reaches the client as a Spark error.
class RpcMethod {
 public:
  using Streaming = void (*)(const std::shared_ptr<RpcCall>& call);
  using Unary = std::string (*)(std::string_view request);

  RpcMethod(std::string_view path, Streaming handler);
  RpcMethod(std::string_view path, Unary handler);
};

}  // namespace firesteel::core
