#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "exec/shipped_files.h"

namespace firesteel::core {

class WorkerProcess;

/// What the Python functions of one session share: their workers, their files and their accumulators. Thread-safe.
class PythonSession {
 public:
  /// Workers find the session's files below `folder`: pyfiles/NAME, files/NAME and archives/NAME[#FOLDER].
  static std::shared_ptr<PythonSession> Create(std::string folder);

  /// The session that a function belongs to. Throws if it has ended.
  static std::shared_ptr<PythonSession> Find(int64_t id);

  /// The same, except that a task on a cluster gets its executor's stand-in, with copies of the files.
  static std::shared_ptr<PythonSession> Find(int64_t id, const Settings& settings);

  /// Workers get `variables`, which are NAME=value, unless this process has them.
  PythonSession(int64_t id, std::string folder, std::vector<std::string> variables = {});
  PythonSession(const PythonSession&) = delete;
  PythonSession& operator=(const PythonSession&) = delete;
  ~PythonSession();

  int64_t id() const { return id_; }
  const std::string& folder() const { return folder_; }

  /// Called once for each task that succeeded and added to an accumulator. The bytes mean something to Python only.
  void AddAccumulatorUpdates(std::string updates);

  /// All that was added since the last call, in order.
  std::vector<std::string> TakeAccumulatorUpdates();

  /// An idle worker that runs this interpreter, or else a new one.
  std::unique_ptr<WorkerProcess> TakeWorker(const std::string& python);
  void ReturnWorker(std::unique_ptr<WorkerProcess> worker);

 private:
  const int64_t id_;
  const std::string folder_;
  const std::vector<std::string> variables_;
  std::list<ShippedFiles> shipped_;
  std::mutex mutex_;
  std::vector<std::string> accumulator_updates_;              ///< Guarded by mutex_.
  std::vector<std::unique_ptr<WorkerProcess>> idle_workers_;  ///< Guarded by mutex_.
};

}  // namespace firesteel::core
