#pragma once

#include <memory>
#include <string_view>

#include "connect/client_session.h"

// The sessions of this process's one server. OpenClientSession is the way into them. Call these on a deep stack.
namespace firesteel::core {

/// Comes before anything else. Each session starts with `settings`.
void StartSessions(const Settings& settings);

/// Throws if `new_id` is or was in use.
std::shared_ptr<ClientSession> CloneClientSession(ClientSession& original, std::string_view user_id,
                                                  std::string_view new_id);

/// Cancels its work. Gives the session, or nullptr if there was none. Unless `reusable`, its id is refused from now on.
std::shared_ptr<ClientSession> CloseClientSession(std::string_view user_id, std::string_view session_id, bool reusable);

/// Call it a few times a second. It tends the operations of each session, and closes the sessions that are idle.
void TendSessions();

void CloseAllSessions();

}  // namespace firesteel::core
