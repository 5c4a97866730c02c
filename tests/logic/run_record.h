#pragma once

#include <optional>
#include <string>

#include "logic/logic_file.h"
#include "session/session.h"

namespace firesteel::core {

/// Says how the outcome differs from the expected one, if it does. `folder` is what ${dir} stands for.
std::optional<std::string> RunRecord(const LogicRecord& record, Session& session, const std::string& folder);

}  // namespace firesteel::core
