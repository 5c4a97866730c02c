#pragma once

#include <cstdint>

#include "base/settings.h"

namespace firesteel::core {

/// When the query began, in microseconds since 1970 UTC. The session puts CurrentMicros() here in each query's own
/// settings, so that now() is one value on every thread and in every task.
inline const Setting<int64_t> kQueryStartMicros{"spark.firesteel.internal.queryStartMicros", "0"};

}  // namespace firesteel::core
