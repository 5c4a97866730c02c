#pragma once

#include <cstddef>
#include <optional>

#include "cli/result_writer.h"
#include "session/session.h"

namespace firesteel::core {

/// Runs one statement, with a progress bar and open to Ctrl-C, and prints its rows as they come. Gives their number,
/// or nothing for a command.
std::optional<size_t> RunStatement(Session& session, const Origin& statement, ResultFormat format);

}  // namespace firesteel::core
