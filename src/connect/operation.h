#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "connect/client_session.h"
#include "connect/rpc.h"
#include "connect/timeouts.h"

namespace spark::connect {
class ExecutePlanResponse;
}  // namespace spark::connect

namespace firesteel::core {

/// One ExecutePlan request, from its start until the client releases it. Its responses go to whichever call is
/// attached, and the latest are kept for a client that comes back after losing its connection. Thread-safe.
class Operation : public std::enable_shared_from_this<Operation> {
 public:
  using Response = spark::connect::ExecutePlanResponse;

  Operation(ClientSession& client, std::string id, std::vector<std::string> tags, bool reattachable);

  const std::string& id() const { return id_; }
  const std::vector<std::string>& tags() const { return tags_; }
  QueryContext& context() { return *context_; }

  /// Blocks while the client is behind or away, and throws once the operation is cancelled. `arrow_data`, if it exists,
  /// becomes the data of the response's Arrow batch without being copied.
  void Send(Response& response, const Buffer& arrow_data = {});

  /// One of these two ends the work. `last` has no response type.
  void Succeed(Response& last);
  void EndInError(RpcStatus status);

  /// Sends `call` what came after the response `last_seen`, or everything, and from then on whatever comes.
  void Attach(const std::shared_ptr<RpcCall>& call, std::optional<std::string_view> last_seen);

  /// Waits until nothing more will be sent to `call`.
  void WaitUntilDoneWith(const RpcCall& call);

  /// The client has this response and those before it.
  void ReleaseUntil(std::string_view response_id);

  /// Whether there was work left to stop.
  bool Cancel();

  /// Reports progress when it is due. Says whether the client has been away for too long.
  bool Tend();

 private:
  uint64_t IndexOf(std::string_view response_id) const;
  RpcMessage Record(Response& response, const Buffer& arrow_data);
  void DropOldest();
  void OnCallChanged();
  bool IsAttached() const { return call_ != nullptr && !call_->abandoned(); }

  const std::string session_id_;
  const std::string server_side_session_id_;
  const std::string id_;
  const std::vector<std::string> tags_;
  const bool reattachable_;
  const std::unique_ptr<QueryContext> context_;

  std::mutex mutex_;  ///< Guards what follows.
  std::condition_variable changed_;
  std::shared_ptr<RpcCall> call_;
  std::deque<RpcMessage> kept_;
  uint64_t first_kept_ = 0;  ///< Responses are numbered from zero, and the number is their id.
  size_t kept_bytes_ = 0;
  std::optional<RpcStatus> outcome_;
  Moment last_served_ = Moment::clock::now();
  Moment last_progress_ = Moment::clock::now();
};

/// The operations of one session. Thread-safe.
class Operations final : public SessionState {
 public:
  /// Throws if the id is or was in use.
  void Add(const std::shared_ptr<Operation>& operation);

  /// nullptr if there is none.
  std::shared_ptr<Operation> Find(std::string_view id);

  /// The same, but throws.
  std::shared_ptr<Operation> Get(std::string_view id);

  /// Cancels the operation and forgets it. An unknown id is ignored.
  void Release(std::string_view id);

  /// Gives the ids of those that were still at work.
  std::vector<std::string> Cancel(const std::function<bool(const Operation&)>& chosen);

  /// Cancels all of them, and any that a request which is on its way adds later.
  void Close();

  /// Call it a few times a second. It releases the operations whose clients have vanished, and says whether any is
  /// left.
  bool Tend();

 private:
  std::vector<std::shared_ptr<Operation>> List();
  void CheckNotAbandoned(std::string_view id) const;

  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Operation>, std::less<>> operations_;
  /// A client that is told "not found" sends its request again, which would run a command twice.
  std::deque<std::string> abandoned_;
  bool closed_ = false;
};

}  // namespace firesteel::core
