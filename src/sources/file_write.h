#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "exec/pipeline.h"
#include "plan/data_sink.h"

namespace firesteel::core {

/// Is given the partition folders that a write has files for, such as "year=2024/", and may throw to undo it.
using BeforePublishing = std::function<void(const std::set<std::string>& folders)>;

/// What only the write of a table asks for.
struct TableWrite {
  bool has_buckets = false;  ///< Each partition of the rows is the bucket of its number.
  BeforePublishing before_publishing;
};

/// Writes a folder of part files, one for each partition of the rows and each partition folder, and publishes it once
/// all are complete. `produce` pushes rows of `schema` into the sink; it is not called if the write is to be ignored.
/// Gives the folder's absolute path, unless the write was ignored.
std::optional<std::string> WriteFolder(const WriteRequest& request, const Schema& schema, const TableWrite& table,
                                       QueryContext& context, const std::function<void(const Sink&)>& produce);

}  // namespace firesteel::core
