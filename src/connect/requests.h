#pragma once

#include <google/protobuf/arena.h>
#include <spark/connect/base.pb.h>

#include <memory>
#include <string>
#include <string_view>

#include "connect/client_session.h"
#include "connect/rpc.h"

// What the methods of the Spark Connect service share.
namespace firesteel::core {

namespace pb = spark::connect;

/// The path of one of them, for RpcMethod.
std::string ConnectPath(std::string_view method);

/// Fills `message`, which lives in an arena. Throws if the bytes are malformed, or the message would be too deep or too
/// large. Call it on a deep stack.
void ParseInArena(std::string_view bytes, google::protobuf::MessageLite& message);

/// Puts the relation or the command in place of a compressed one. `plan` lives in an arena.
void Decompress(pb::Plan& plan);

/// A request from a client.
template <typename Message>
class Parsed {
 public:
  explicit Parsed(std::string_view bytes) { ParseInArena(bytes, *message_); }

  Message& operator*() const { return *message_; }
  Message* operator->() const { return message_; }

 private:
  google::protobuf::Arena arena_;
  Message* message_ = google::protobuf::Arena::Create<Message>(&arena_);
};

/// Throws if the client has seen another session under the same id. `observed` is empty if it has seen none.
void CheckSameSession(const ClientSession& client, std::string_view observed);

template <typename Request>
std::shared_ptr<ClientSession> SessionOf(const Request& request) {
  std::shared_ptr<ClientSession> client = OpenClientSession(request.user_context().user_id(), request.session_id());
  CheckSameSession(*client, request.client_observed_server_side_session_id());
  return client;
}

template <typename Response>
Response ResponseFrom(const ClientSession& client) {
  Response response;
  response.set_session_id(client.id());
  response.set_server_side_session_id(client.server_side_id());
  return response;
}

}  // namespace firesteel::core
