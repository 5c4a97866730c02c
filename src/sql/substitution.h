#pragma once

#include "base/error.h"
#include "base/settings.h"

namespace firesteel::core {

/// Replaces each `${key}` in the SQL, even inside quotes, by that setting's text, as Spark does before it parses. Gives
/// `source` itself if there is none.
Origin SubstituteSettings(const Origin& source, const Settings& settings);

}  // namespace firesteel::core
