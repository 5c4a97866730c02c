#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/memory.h"
#include "base/query_context.h"
#include "plan/table.h"

// The engine sees the elements of an RDD only as blocks: bytes that a front end's functions encode and decode.
namespace firesteel::core {

/// The process that ran a function has died. That is not the function's fault, so it is tried again even in local[N].
inline constexpr ErrorClass kWorkerLost{"TASK_WORKER_LOST", "58000"};

inline constexpr ErrorClass kBroadcastDestroyed{"INTERNAL_ERROR_BROADCAST", "XX000"};

/// For an error that another process raised. The text is kept for as long as this one lives.
ErrorClass InternErrorClass(std::string_view name, std::string_view sql_state, ErrorKind kind);

struct Block {
  Buffer bytes;
  uint32_t target = 0;  ///< The partition that it goes to, if it feeds a shuffle.

  std::string_view view() const { return {bytes.data(), bytes.size()}; }
};

using BlockCallback = std::function<Flow(Block block)>;

Buffer CopyToBuffer(std::string_view bytes);

/// Destroying it stops whatever computes the blocks.
class BlockReader {
 public:
  virtual ~BlockReader() = default;

  /// Nothing after the last.
  virtual std::optional<Buffer> Next() = 0;
};

/// Spark's TaskContext.
struct TaskIdentity {
  int64_t stage = 0;
  uint32_t partition = 0;  ///< Of the stage. Below a union or a coalesce, a function computes another.
  uint32_t attempt = 0;    ///< 0 the first time.
  int64_t attempt_id = 0;  ///< No other attempt of any task has it.
  std::map<std::string, std::string> properties;
};

/// What a function sees while it computes one partition of its RDD. Belongs to one thread.
class Task {
 public:
  virtual ~Task() = default;

  virtual uint32_t partition() const = 0;
  virtual const TaskIdentity& identity() const = 0;

  /// The job's settings. It is cancelled when the job is, or when another task has failed for good.
  virtual QueryContext& context() const = 0;

  /// Gives `consume` the blocks of any partition of any input, on this thread. They may be read more than once.
  virtual Flow Read(size_t input, uint32_t partition, const BlockCallback& consume) = 0;

  /// The same blocks on request, so that several inputs can be read in step. Another thread computes them, one block
  /// ahead. The reader must not outlive the function's call.
  virtual std::unique_ptr<BlockReader> Open(size_t input, uint32_t partition) = 0;

  /// After kEnough, the function should report its updates and return.
  virtual Flow Emit(Block block) = 0;

  /// What this call added to an accumulator. It counts only if the attempt succeeds, and not when a cached partition
  /// that was evicted is computed again.
  virtual void Update(int64_t accumulator, std::string update) = 0;

  /// Throws if it has been destroyed.
  virtual Buffer Broadcast(int64_t id) = 0;
};

/// Code as data, so that it can run in any process: "python" and a pickle, or "native" and a functor with its state.
struct TaskFunction {
  std::string kind;
  std::string bytes;
};

/// A constant of this type tells at start-up how to run one kind of function. Any exception fails the attempt.
class TaskRunner {
 public:
  using Run = void (*)(const std::string& bytes, Task& task);
  TaskRunner(std::string_view kind, Run run);
};

TaskRunner::Run FindTaskRunner(std::string_view kind);

}  // namespace firesteel::core
