#pragma once

#include <exception>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "base/query_context.h"
#include "column/arrow/ipc.h"
#include "exec/diverted_updates.h"
#include "plan/python_nodes.h"
#include "plan/table.h"
#include "python/python_session.h"
#include "python/worker_process.h"

namespace firesteel::core {

/// The message is the user's traceback.
inline constexpr ErrorClass kPythonException{"PYTHON_EXCEPTION", "38000"};

/// The program that runs workers under these settings.
std::string PythonInterpreter(const Settings& settings);

/// What a worker does with the calls of a job. python/firesteel/worker/tasks.py has the same numbers.
enum class JobKind : uint8_t {
  kProject,
  kWindow,
  kMap,
  kGenerate,
  kGenerateOuter,
  kAnalyze,
  kOpenSource,
  kPlanRead,
  kRead,
  kPlanWrite,
  kCommit,
  kAbort
};

/// What one operator asks of its workers. Shared by its threads.
class PythonJob {
 public:
  /// `calls` are PythonCalls, and workers answer with rows of `output`. `context` outlives the job.
  PythonJob(JobKind kind, std::span<const ExprPtr> calls, Schema output, const QueryContext& context);

  /// The arguments that the engine computes. The rows that are sent have a column for each.
  const std::vector<ExprPtr>& inputs() const { return inputs_; }
  const QueryContext& context() const { return context_; }

 private:
  friend class PythonTask;

  /// Once a task has failed, the others stop with the same error.
  void ThrowIfInterrupted();
  void NoteFailure();

  const QueryContext& context_;
  std::vector<ExprPtr> inputs_;
  Schema output_;
  std::vector<std::string> start_parts_;
  std::optional<ArrowWriter> writer_;
  std::shared_ptr<PythonSession> session_;
  std::string python_;
  DivertedUpdates::Take add_updates_;

  std::mutex mutex_;
  std::exception_ptr failure_;  ///< Guarded by mutex_.
};

/// One run of a job's functions in one worker, over some of the rows of one partition. Belongs to one thread.
///
/// Whatever the worker gives is passed to `emit` before the call that caused it returns. Calls do nothing once the
/// function has returned or `emit` has had enough. A task that is destroyed before then kills its worker.
class PythonTask {
 public:
  PythonTask(PythonJob& job, uint32_t partition, BatchCallback emit);

  uint32_t partition() const { return partition_; }

  /// Sends `rows` as one batch. `bounds` says where groups or frames lie in it.
  Flow Send(std::span<const Batch> rows, std::span<const uint32_t> bounds = {});

  /// There are no more rows: the function runs to its end.
  Flow End();

  /// Nothing more is wanted of the function.
  void Stop();

 private:
  Flow Exchange(MessageKind kind, std::span<const std::string_view> parts);
  void ReceiveUntilIdle();
  void EmitRows(std::string_view stream);

  PythonJob& job_;
  uint32_t partition_;
  BatchCallback emit_;
  WorkerProcess::Interruption interrupt_;
  std::unique_ptr<WorkerProcess> worker_;  ///< Null once the task is over.
  Flow flow_ = Flow::kMore;
};

}  // namespace firesteel::core
