#include "connect/rpc_server.h"

#include <grpcpp/generic/callback_generic_service.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <openssl/crypto.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "base/query_context.h"
#include "base/threads.h"
#include "connect/errors.h"
#include "connect/rpc.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kCannotListen{"CANNOT_LISTEN", "58030"};

/// How often a silent client is asked whether it is still there, and how long it has to answer.
constexpr int kKeepAliveMilliseconds = 30'000;

/// A client's clock for a call starts before the server's does.
constexpr std::chrono::seconds kDeadlineSlack{5};

using Deadline = std::chrono::system_clock::time_point;
using Handler = std::function<void(const std::shared_ptr<RpcCall>&)>;

std::map<std::string, Handler, std::less<>>& Handlers() {
  static std::map<std::string, Handler, std::less<>> handlers;
  return handlers;
}

grpc::ByteBuffer ToByteBuffer(const RpcMessage& message) {
  std::vector<grpc::Slice> slices;
  for (Buffer part : message) {
    slices.emplace_back(
        part.mutable_data(), part.size(), [](void* kept) { delete static_cast<Buffer*>(kept); }, new Buffer(part));
  }
  return {slices.data(), slices.size()};
}

std::string ToString(const grpc::ByteBuffer& buffer) {
  std::vector<grpc::Slice> slices;
  Check(buffer.Dump(&slices).ok(), "a message that was received can be read");
  std::string bytes;
  bytes.reserve(buffer.Length());
  for (const grpc::Slice& slice : slices) bytes.append(reinterpret_cast<const char*>(slice.begin()), slice.size());
  return bytes;
}

grpc::Status ToGrpcStatus(const RpcStatus& status) {
  return {static_cast<grpc::StatusCode>(status.code), status.message, status.details};
}

class Refusal final : public grpc::ServerGenericBidiReactor {
 public:
  Refusal(grpc::StatusCode code, const std::string& message) { Finish({code, message}); }
  void OnDone() override { delete this; }
};

class Call;

/// The calls whose handlers are running.
struct RunningCalls {
  std::mutex mutex;
  std::condition_variable none_left;
  std::set<Call*> calls;
  std::chrono::steady_clock::time_point last_return;
  bool stopping = false;
};

RunningCalls& Running() {
  static RunningCalls running;
  return running;
}

/// gRPC allows one read and one write at a time, nothing after the finish, and no blocking on its own threads.
class Call final : public RpcCall, public grpc::ServerGenericBidiReactor {
 public:
  /// The call owns itself until gRPC is done with it.
  static Call* Start(const Handler& handler, Deadline deadline) {
    const auto call = std::make_shared<Call>(handler, deadline);
    call->self_ = call;
    call->StartRead(&call->incoming_);
    return call.get();
  }

  Call(const Handler& handler, Deadline deadline) : handler_(handler), deadline_(deadline) {}

  std::optional<std::string> Receive() override {
    std::unique_lock lock(mutex_);
    if (input_ == Input::kTaken && !finished_) {
      input_ = Input::kReading;
      StartRead(&incoming_);
      read_done_.wait(lock, [&] { return input_ != Input::kReading; });
    }
    if (input_ != Input::kReady) return std::nullopt;
    input_ = Input::kTaken;
    lock.unlock();
    std::string bytes = ToString(incoming_);
    incoming_.Clear();
    return bytes;
  }

  void Send(RpcMessage message) override {
    const std::scoped_lock lock(mutex_);
    if (status_) return;
    Enqueue(std::move(message));
    Advance();
  }

  void Finish(RpcStatus status, std::optional<RpcMessage> last) override {
    const std::scoped_lock lock(mutex_);
    if (status_) return;
    if (last) Enqueue(std::move(*last));
    status_ = ToGrpcStatus(status);
    Advance();
  }

  size_t Backlog() const override {
    const std::scoped_lock lock(mutex_);
    return backlog_;
  }

  bool abandoned() const override {
    const std::scoped_lock lock(mutex_);
    return abandoned_;
  }

  bool timed_out() const override {
    const std::scoped_lock lock(mutex_);
    return timed_out_;
  }

  void Watch(std::function<void()> changed) override {
    std::unique_lock lock(mutex_);
    changed_ = std::move(changed);
    if (abandoned_) Notify(lock);
  }

  void OnCancel() override {
    std::unique_lock lock(mutex_);
    Abandon();
    Advance();
    Notify(lock);
  }

 private:
  enum class Input : uint8_t { kFirst, kReading, kReady, kTaken, kEnded };

  void OnReadDone(bool ok) override {
    std::unique_lock lock(mutex_);
    const bool is_first = std::exchange(input_, ok ? Input::kReady : Input::kEnded) == Input::kFirst;
    lock.unlock();
    read_done_.notify_one();
    if (!is_first) return;
    try {
      StartInBackground([call = self_] { call->RunHandler(call); });
    } catch (const QueryError&) {
      Finish(StatusOfCurrentError(), std::nullopt);
    }
  }

  void OnWriteDone(bool ok) override {
    std::unique_lock lock(mutex_);
    writing_ = false;
    outgoing_.Clear();
    backlog_ -= std::exchange(outgoing_bytes_, 0);
    if (!ok) Abandon();
    Advance();
    Notify(lock);
  }

  void OnDone() override {
    const std::shared_ptr<Call> self = std::move(self_);
    std::unique_lock lock(mutex_);
    outgoing_.Clear();
    backlog_ = 0;
    Notify(lock);
  }

  void RunHandler(const std::shared_ptr<RpcCall>& self) {
    RunningCalls& running = Running();
    try {
      {
        const std::scoped_lock lock(running.mutex);
        if (running.stopping) Fail(kCancelled, "The server is stopping.");
        running.calls.insert(this);
      }
      handler_(self);
      Finish({}, std::nullopt);
    } catch (...) {
      Finish(StatusOfCurrentError(), std::nullopt);
    }
    const std::scoped_lock lock(running.mutex);
    running.calls.erase(this);
    running.last_return = std::chrono::steady_clock::now();
    if (running.calls.empty()) running.none_left.notify_all();
  }

  // These are called under the lock.

  void Enqueue(RpcMessage message) {
    backlog_ += SizeOf(message);
    queue_.push_back(std::move(message));
  }

  void Abandon() {
    if (std::exchange(abandoned_, true)) return;
    timed_out_ = Deadline::clock::now() + kDeadlineSlack >= deadline_;
    queue_.clear();
    backlog_ = outgoing_bytes_;
    if (!status_) status_ = grpc::Status::CANCELLED;
  }

  /// Starts the next write or the finish, if one is due.
  void Advance() {
    if (writing_ || finished_) return;
    if (queue_.empty()) {
      finished_ = status_.has_value();
      if (finished_) grpc::ServerGenericBidiReactor::Finish(*status_);
      return;
    }
    outgoing_ = ToByteBuffer(queue_.front());
    outgoing_bytes_ = outgoing_.Length();
    queue_.pop_front();
    if (queue_.empty() && status_) {
      finished_ = true;
      StartWriteAndFinish(&outgoing_, {}, *status_);
    } else {
      writing_ = true;
      StartWrite(&outgoing_);
    }
  }

  /// Releases the lock first, so that the watcher may use the call.
  void Notify(std::unique_lock<std::mutex>& lock) const {
    const std::function<void()> changed = changed_;
    lock.unlock();
    if (changed) changed();
  }

  const Handler& handler_;
  const Deadline deadline_;
  std::shared_ptr<Call> self_;

  mutable std::mutex mutex_;
  std::condition_variable read_done_;
  Input input_ = Input::kFirst;
  grpc::ByteBuffer incoming_;
  std::deque<RpcMessage> queue_;
  grpc::ByteBuffer outgoing_;
  size_t outgoing_bytes_ = 0;
  size_t backlog_ = 0;
  std::optional<grpc::Status> status_;
  bool writing_ = false;
  bool finished_ = false;
  bool abandoned_ = false;
  bool timed_out_ = false;
  std::function<void()> changed_;
};

class Service final : public grpc::CallbackGenericService {
 public:
  explicit Service(std::optional<std::string> token) : token_(std::move(token)) {}

  grpc::ServerGenericBidiReactor* CreateReactor(grpc::GenericCallbackServerContext* context) override {
    if (token_) {
      const auto given = context->client_metadata().find("authorization");
      if (given == context->client_metadata().end()) {
        return new Refusal(grpc::UNAUTHENTICATED, "No authentication token provided");
      }
      if (!IsToken(given->second)) return new Refusal(grpc::UNAUTHENTICATED, "Invalid authentication token");
    }
    const auto handler = Handlers().find(context->method());
    if (handler == Handlers().end()) return new Refusal(grpc::UNIMPLEMENTED, "Firesteel has no such method");
    return Call::Start(handler->second, context->deadline());
  }

 private:
  /// The time that it takes does not tell how much of a guess is right.
  bool IsToken(grpc::string_ref header) const {
    const std::string expected = "Bearer " + *token_;
    return header.size() == expected.size() && CRYPTO_memcmp(header.data(), expected.data(), expected.size()) == 0;
  }

  const std::optional<std::string> token_;
};

std::shared_ptr<grpc::ServerCredentials> CredentialsFor(const std::optional<TlsIdentity>& tls) {
  if (!tls) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options;
  options.pem_key_cert_pairs.push_back({tls->private_key, tls->certificate_chain});
  return grpc::SslServerCredentials(options);
}

}  // namespace

RpcMessage ToRpcMessage(std::string_view bytes) {
  Buffer copy = Buffer::Allocate(bytes.size());
  std::ranges::copy(bytes, copy.mutable_data());
  return {std::move(copy)};
}

size_t SizeOf(const RpcMessage& message) {
  size_t bytes = 0;
  for (const Buffer& part : message) bytes += part.size();
  return bytes;
}

std::string ReceiveRequest(RpcCall& call) {
  std::optional<std::string> request = call.Receive();
  if (!request) Fail(kMalformedRequest, "The call has no request.");
  return std::move(*request);
}

RpcMethod::RpcMethod(std::string_view path, Streaming handler) { Handlers().emplace(path, handler); }

RpcMethod::RpcMethod(std::string_view path, Unary handler) {
  Handlers().emplace(path, [handler](const std::shared_ptr<RpcCall>& call) {
    call->Finish({}, ToRpcMessage(handler(ReceiveRequest(*call))));
  });
}

int StartRpcServer(const std::string& address, std::optional<std::string> token,
                   const std::optional<TlsIdentity>& tls) {
  static Service service(std::move(token));
  int port = 0;
  grpc::ServerBuilder builder;
  builder.AddListeningPort(address, CredentialsFor(tls), &port);
  builder.RegisterCallbackGenericService(&service);
  builder.SetMaxReceiveMessageSize(static_cast<int>(kMaxRequestBytes));
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);  // Else two servers would share the port and its clients.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepAliveMilliseconds);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kKeepAliveMilliseconds);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);  // Clients may ping as often as they like.
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  static const std::unique_ptr<grpc::Server> kServer = builder.BuildAndStart();
  if (kServer == nullptr) {
    Fail(kCannotListen, "The server cannot listen on {}. {}", address,
         tls ? "Check that it is free, and that the certificate and key are PEM files that belong together."
             : "Check that it is free.");
  }
  return port;
}

std::optional<std::chrono::steady_clock::time_point> RpcIdleSince() {
  const std::scoped_lock lock(Running().mutex);
  return Running().calls.empty() ? std::optional(Running().last_return) : std::nullopt;
}

void StopRpcCalls(std::chrono::milliseconds patience) {
  RunningCalls& running = Running();
  std::unique_lock lock(running.mutex);
  running.stopping = true;
  for (Call* call : running.calls) call->OnCancel();
  running.none_left.wait_for(lock, patience, [&] { return running.calls.empty(); });
}

}  // namespace firesteel::core
