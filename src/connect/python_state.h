#pragma once

#include "connect/client_session.h"
#include "python/python_session.h"

namespace firesteel::core {

/// Made on first use, over the session's artifacts. It ends with the session.
PythonSession& PythonSessionOf(ClientSession& client);

}  // namespace firesteel::core
