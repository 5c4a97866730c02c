#include "connect/session_table.h"

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "connect/identifiers.h"
#include "connect/operation.h"
#include "connect/timeouts.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kSessionClosed{"INVALID_HANDLE.SESSION_CLOSED", "HY000"};
constexpr ErrorClass kCloneTargetExists{"INVALID_CLONE_SESSION_REQUEST.TARGET_SESSION_ID_ALREADY_EXISTS", "42K04"};

const TimeoutSetting kSessionTimeout{"spark.connect.session.manager.defaultSessionTimeout", "60m"};

constexpr size_t kMaxClosedIds = 1000;

/// A user, and a session id.
using SessionKey = std::pair<std::string, std::string>;

struct Entry {
  std::shared_ptr<ClientSession> client;
  Moment last_used = Moment::clock::now();
};

struct SessionTable {
  Settings settings;
  std::shared_ptr<SharedCatalog> shared;
  std::mutex mutex;  ///< Guards what follows.
  std::map<SessionKey, Entry> open;
  std::deque<SessionKey> closed;
};

SessionTable table;

std::shared_ptr<ClientSession> Close(const SessionKey& key, bool reusable) {
  std::unique_lock lock(table.mutex);
  auto node = table.open.extract(key);
  if (node.empty()) return nullptr;
  if (!reusable) table.closed.push_back(key);
  if (table.closed.size() > kMaxClosedIds) table.closed.pop_front();
  lock.unlock();
  node.mapped().client->State<Operations>().Close();
  return node.mapped().client;
}

std::map<SessionKey, Entry> OpenSessions() {
  const std::scoped_lock lock(table.mutex);
  return table.open;
}

void MarkUsed(const SessionKey& key) {
  const std::scoped_lock lock(table.mutex);
  if (const auto found = table.open.find(key); found != table.open.end())
    found->second.last_used = Moment::clock::now();
}

}  // namespace

ClientSession::ClientSession(std::string id, Settings settings, std::shared_ptr<SharedCatalog> shared)
    : id_(std::move(id)), server_side_id_(NewUuid()), session_(std::move(settings), std::move(shared)) {}

void ClientSession::CopyFrom(ClientSession& original) {
  session_.CopyFrom(original.session_);
  artifacts_.CopyFrom(original.artifacts_);
  const std::scoped_lock lock(mutex_, original.mutex_);
  for (const auto& [type, state] : original.states_) {
    if (std::unique_ptr<SessionState> copy = state->Clone()) states_[type] = std::move(copy);
  }
}

SessionState& ClientSession::FindState(std::type_index type, std::unique_ptr<SessionState> (*make)()) {
  const std::scoped_lock lock(mutex_);
  if (!states_.contains(type)) states_.emplace(type, make());
  return *states_.at(type);
}

void StartSessions(const Settings& settings) {
  table.settings = settings;
  table.shared = NewSharedCatalog(settings);
}

std::shared_ptr<ClientSession> OpenClientSession(std::string_view user_id, std::string_view session_id) {
  const SessionKey key(user_id, session_id);
  const std::scoped_lock lock(table.mutex);
  if (const auto found = table.open.find(key); found != table.open.end()) {
    found->second.last_used = Moment::clock::now();
    return found->second.client;
  }
  CheckUuid(session_id, "session");
  if (std::ranges::contains(table.closed, key)) {
    Fail(kSessionClosed, "The session {} was closed, or was idle for too long. Start a new session.", session_id);
  }
  const auto client = std::make_shared<ClientSession>(key.second, table.settings, table.shared);
  table.open[key].client = client;
  return client;
}

std::shared_ptr<ClientSession> CloneClientSession(ClientSession& original, std::string_view user_id,
                                                  std::string_view new_id) {
  CheckUuid(new_id, "session");
  const SessionKey key(user_id, new_id);
  const auto clone = std::make_shared<ClientSession>(key.second, table.settings, table.shared);
  clone->CopyFrom(original);
  const std::scoped_lock lock(table.mutex);
  if (table.open.contains(key) || std::ranges::contains(table.closed, key)) {
    Fail(kCloneTargetExists, "The session id {} is taken. Choose another, or leave it out.", new_id);
  }
  table.open[key].client = clone;
  return clone;
}

std::shared_ptr<ClientSession> CloseClientSession(std::string_view user_id, std::string_view session_id,
                                                  bool reusable) {
  return Close(SessionKey(user_id, session_id), reusable);
}

void TendSessions() {
  for (const auto& [key, entry] : OpenSessions()) {
    ClientSession& client = *entry.client;
    if (client.State<Operations>().Tend()) {
      MarkUsed(key);
    } else if (kSessionTimeout.HasPassed(entry.last_used, client.session().settings()) && !client.classic_binding()) {
      Close(key, /*reusable=*/false);
    }
  }
}

void CloseAllSessions() {
  for (const auto& [key, entry] : OpenSessions()) Close(key, /*reusable=*/false);
}

}  // namespace firesteel::core
