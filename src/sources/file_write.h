#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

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

using ProduceRows = std::function<void(const Sink& sink)>;

/// Writes a folder of part files, one for each partition of the rows and each partition folder, and publishes it once
/// all are complete. `produce` pushes rows of `schema` into the sink; it is not called if the write is to be ignored.
/// Gives the folder's absolute path, unless the write was ignored.
std::optional<std::string> WriteFolder(const WriteRequest& request, const Schema& schema, const TableWrite& table,
                                       QueryContext& context, const ProduceRows& produce);

/// What the tasks of a write on a cluster need to know.
struct FileWrite {
  WriteRequest request;
  Schema schema;
  bool has_buckets = false;
  std::string id;
  std::string token;  ///< For AttemptFiles.
};

/// Has each task call WriteAttempt(), and gives the receipt of one attempt of each.
using RunWriters = std::function<std::vector<std::string>(const FileWrite& write)>;

/// WriteFolder() on a cluster.
std::optional<std::string> WriteFolderInTasks(const WriteRequest& request, const Schema& schema,
                                              const TableWrite& table, QueryContext& context, const RunWriters& run);

/// `produce` pushes whole partitions, on one thread. Gives the receipt.
std::string WriteAttempt(const FileWrite& write, int64_t attempt_id, const Settings& settings,
                         const ProduceRows& produce);

}  // namespace firesteel::core
