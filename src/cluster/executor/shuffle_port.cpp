#include "cluster/executor/shuffle_port.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/callback_generic_service.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <openssl/crypto.h>

#include <algorithm>
#include <future>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "base/threads.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kCannotServe{"CANNOT_OPEN_SHUFFLE_PORT", "58030"};
constexpr ErrorClass kPeerFailed{"SHUFFLE_PEER_FAILED", "08006"};

constexpr const char* kFetchMethod = "/firesteel.Shuffle/Fetch";
constexpr const char* kTokenHeader = "authorization";
constexpr int kMostRequestBytes = 64 << 20;
constexpr std::chrono::milliseconds kCancellationCheck{20};

std::string TokenHeaderValue(const PortRules& rules) { return "Bearer " + rules.token; }

Buffer ToBuffer(const grpc::ByteBuffer& message) {
  std::vector<grpc::Slice> slices;
  Check(message.Dump(&slices).ok(), "a message that was received can be read");
  Buffer bytes = Buffer::Allocate(message.Length());
  char* next = bytes.mutable_data();
  for (const grpc::Slice& slice : slices) next = std::ranges::copy(slice, next).out;
  return bytes;
}

/// Nothing is copied: gRPC keeps the buffer until it has been sent.
grpc::ByteBuffer ToMessage(Buffer bytes) {
  const grpc::Slice slice(
      bytes.mutable_data(), bytes.size(), [](void* kept) { delete static_cast<Buffer*>(kept); }, new Buffer(bytes));
  return {&slice, 1};
}

/// One request and its reply. It lives until it has finished, and gRPC is done with it.
class Exchange final : public grpc::ServerGenericBidiReactor {
 public:
  explicit Exchange(const grpc::Status& refusal) { Finish(refusal); }
  explicit Exchange(const ShuffleServer::Handler& serve) : serve_(&serve) { StartRead(&message_); }

 private:
  void OnReadDone(bool ok) override {
    try {
      if (!ok) Fail(kPeerFailed, "The call has no request.");
      StartInBackground([this] { Answer(); });  // The answer may come from disk, and gRPC's threads must not wait.
    } catch (const QueryError& error) {
      Finish({grpc::INTERNAL, error.what()});
    }
  }

  void Answer() {
    try {
      const Buffer request = ToBuffer(message_);
      message_ = ToMessage((*serve_)({request.data(), request.size()}));
      StartWriteAndFinish(&message_, {}, grpc::Status::OK);
    } catch (const std::exception& error) {
      Finish({grpc::INTERNAL, error.what()});
    }
  }

  void OnDone() override { delete this; }

  const ShuffleServer::Handler* serve_ = nullptr;
  grpc::ByteBuffer message_;
};

std::shared_ptr<grpc::ServerCredentials> ServerCredentials(const std::optional<PortTls>& tls) {
  if (!tls) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_root_certs = tls->authority;
  options.pem_key_cert_pairs.push_back({tls->key, tls->certificate});
  return grpc::SslServerCredentials(options);
}

std::shared_ptr<grpc::ChannelCredentials> ClientCredentials(const std::optional<PortTls>& tls) {
  if (!tls) return grpc::InsecureChannelCredentials();
  return grpc::SslCredentials(
      {.pem_root_certs = tls->authority, .pem_private_key = tls->key, .pem_cert_chain = tls->certificate});
}

}  // namespace

class ShuffleServer::State final : public grpc::CallbackGenericService {
 public:
  State(const PortRules& rules, ShuffleServer::Handler serve)
      : token_(TokenHeaderValue(rules)), serve_(std::move(serve)) {}

  /// Gives the port.
  int Listen(const std::string& host, const PortRules& rules) {
    int port = 0;
    grpc::ServerBuilder builder;
    builder.AddListeningPort(host + ":0", ServerCredentials(rules.tls), &port);
    builder.RegisterCallbackGenericService(this);
    builder.SetMaxReceiveMessageSize(kMostRequestBytes);
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
    server_ = builder.BuildAndStart();
    if (server_ == nullptr) Fail(kCannotServe, "The executor cannot listen on {}.", host);
    return port;
  }

  grpc::ServerGenericBidiReactor* CreateReactor(grpc::GenericCallbackServerContext* context) override {
    const auto given = context->client_metadata().find(kTokenHeader);
    if (given == context->client_metadata().end() || !IsToken(given->second)) {
      return new Exchange({grpc::UNAUTHENTICATED, "The application's token is missing or wrong"});
    }
    return new Exchange(serve_);
  }

 private:
  /// The time that it takes does not tell how much of a guess is right.
  bool IsToken(grpc::string_ref given) const {
    return given.size() == token_.size() && CRYPTO_memcmp(given.data(), token_.data(), token_.size()) == 0;
  }

  const std::string token_;
  const ShuffleServer::Handler serve_;
  std::unique_ptr<grpc::Server> server_;
};

ShuffleServer::ShuffleServer(const std::string& host, const PortRules& rules, Handler serve)
    : state_(std::make_unique<State>(rules, std::move(serve))) {
  const std::string bracketed = host.contains(':') ? Format("[{}]", host) : host;
  address_ = Format("{}:{}", bracketed, state_->Listen(bracketed, rules));
}

ShuffleServer::~ShuffleServer() = default;

class ShuffleClient::State {
 public:
  explicit State(PortRules rules) : rules_(std::move(rules)), credentials_(ClientCredentials(rules_.tls)) {}

  const PortRules& rules() const { return rules_; }

  std::shared_ptr<grpc::Channel> ChannelTo(const std::string& address) {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<grpc::Channel>& channel = channels_[address];
    if (channel != nullptr) return channel;
    grpc::ChannelArguments arguments;
    arguments.SetMaxReceiveMessageSize(-1);
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);  // A proxy that is set for the internet must not see the data.
    arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
    arguments.SetInt(GRPC_ARG_ENABLE_CHANNELZ, 0);
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
    channel = grpc::CreateCustomChannel(address, credentials_, arguments);
    return channel;
  }

  /// A failed channel would refuse calls for a while, although another executor may get its address.
  void Forget(const std::string& address) {
    const std::scoped_lock lock(mutex_);
    channels_.erase(address);
  }

 private:
  const PortRules rules_;
  const std::shared_ptr<grpc::ChannelCredentials> credentials_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<grpc::Channel>> channels_;  ///< Guarded by mutex_.
};

ShuffleClient::ShuffleClient(PortRules rules) : state_(std::make_unique<State>(std::move(rules))) {}

ShuffleClient::~ShuffleClient() = default;

Buffer ShuffleClient::Fetch(const std::string& address, const std::string& request, const QueryContext& context) {
  grpc::ClientContext call;
  call.AddMetadata(kTokenHeader, TokenHeaderValue(state_->rules()));
  if (const auto timeout = state_->rules().timeout; timeout.count() > 0) {
    call.set_deadline(std::chrono::system_clock::now() + timeout);
  }
  const grpc::Slice slice(request);
  const grpc::ByteBuffer question(&slice, 1);
  grpc::ByteBuffer reply;
  const auto ending = std::make_shared<std::promise<grpc::Status>>();
  std::future<grpc::Status> end = ending->get_future();
  grpc::GenericStub stub(state_->ChannelTo(address));
  stub.UnaryCall(&call, kFetchMethod, {}, &question, &reply,
                 [ending](grpc::Status status) { ending->set_value(std::move(status)); });
  while (end.wait_for(kCancellationCheck) != std::future_status::ready) {
    if (context.cancelled()) call.TryCancel();
  }
  context.ThrowIfCancelled();
  if (const grpc::Status status = end.get(); !status.ok()) {
    state_->Forget(address);
    Fail(kPeerFailed, "The executor at {} did not hand over its data: {}", address, status.error_message());
  }
  return ToBuffer(reply);
}

}  // namespace firesteel::core
