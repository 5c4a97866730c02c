#pragma once

#include <span>
#include <string>

#include "session/session.h"

// Temporary views come and go through these, so that the cache lets go of what an old one held.
namespace firesteel::core {

void PutTemporaryView(Session& session, View view, bool global, bool replace, QueryContext& context);

/// Whether there was such a view.
bool DropTemporaryView(Session& session, const std::string& name, bool global, QueryContext& context);

}  // namespace firesteel::core
