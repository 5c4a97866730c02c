#pragma once

#include "cli/result_writer.h"
#include "session/session.h"

namespace firesteel::core {

/// Reads statements from the terminal and runs them, until the user leaves. Errors are printed, not thrown.
void RunShell(Session& session, ResultFormat format);

}  // namespace firesteel::core
