#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <typeindex>

#include "connect/artifacts.h"
#include "plan/shared_settings.h"
#include "session/session.h"

namespace firesteel::core {

/// Something that a part of the server keeps for each session. Requests run at the same time, so it guards itself.
class SessionState {
 public:
  virtual ~SessionState() = default;

  /// What a clone of the session starts with; nullptr to start afresh.
  virtual std::unique_ptr<SessionState> Clone() const { return nullptr; }
};

/// The state of one Spark Connect session. Thread-safe. It is destroyed on a deep stack.
class ClientSession {
 public:
  ClientSession(std::string id, Settings settings, std::shared_ptr<SharedCatalog> shared);

  /// The client chose this one.
  const std::string& id() const { return id_; }
  /// By this one a client notices that its session was lost and made anew.
  const std::string& server_side_id() const { return server_side_id_; }

  Session& session() { return session_; }
  Artifacts& artifacts() { return artifacts_; }
  bool classic_binding() const { return session_.settings().Get(kClassicBinding); }

  /// This session's one T, a SessionState, which is default-constructed on first use.
  template <typename T>
  T& State() {
    return static_cast<T&>(FindState(typeid(T), [] -> std::unique_ptr<SessionState> { return std::make_unique<T>(); }));
  }

  /// Takes the settings, temporary views, artifacts and state that `original` has now.
  void CopyFrom(ClientSession& original);

 private:
  SessionState& FindState(std::type_index type, std::unique_ptr<SessionState> (*make)());

  const std::string id_;
  const std::string server_side_id_;
  Artifacts artifacts_;
  Session session_;
  std::mutex mutex_;
  std::map<std::type_index, std::unique_ptr<SessionState>> states_;  ///< Guarded by mutex_.
};

/// The session of this user with this id, which is made if it is new. Asking keeps it from expiring. Throws if the id
/// is no UUID or the session was closed.
std::shared_ptr<ClientSession> OpenClientSession(std::string_view user_id, std::string_view session_id);

}  // namespace firesteel::core
