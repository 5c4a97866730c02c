#pragma once

#include <functional>
#include <optional>
#include <string>

#include "exec/pipeline.h"
#include "plan/data_sink.h"

namespace firesteel::core {

/// Writes a folder of part files, one for each partition of the rows and each partition folder, and publishes it once
/// all are complete. `produce` pushes rows of `schema` into the sink; it is not called if the write is to be ignored.
/// Gives the folder's absolute path, unless the write was ignored.
std::optional<std::string> WriteFolder(const WriteRequest& request, const Schema& schema, QueryContext& context,
                                       const std::function<void(const Sink&)>& produce);

}  // namespace firesteel::core
