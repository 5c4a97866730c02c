#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <string_view>

#include "scheduler/task.h"

// What the program of a stage sees on an executor.
namespace firesteel::core {

/// An executor did not give the outputs that it was said to have. Let it pass: they are computed again, and so is the
/// task, which is not blamed.
inline constexpr ErrorClass kFetchFailed{"FETCH_FAILED", "58030"};

/// [begin, end). By default, all that there are.
struct IndexRange {
  uint32_t begin = 0;
  uint32_t end = std::numeric_limits<uint32_t>::max();

  static IndexRange Only(uint32_t index) { return {index, index + 1}; }
};

struct OutputBlock {
  uint32_t task = 0;
  uint32_t partition = 0;
  Buffer bytes;  ///< As they were written, and aligned as the budget aligns.
};
using OutputCallback = std::function<Flow(OutputBlock block)>;

/// One attempt at a task. Thread-safe.
class StageTask {
 public:
  virtual ~StageTask() = default;

  /// Its `partition` is the task's index. Put `attempt_id` in the name of any file that is written: attempts at one
  /// task may overlap, and one that has been given up may go on for a while.
  virtual const TaskIdentity& identity() const = 0;
  virtual const std::string& argument() const = 0;

  /// The stage's settings, with one thread. It is cancelled when the attempt is no longer wanted.
  virtual QueryContext& context() = 0;

  /// What `tasks` of an input wrote to `partitions`: by task, then by partition, then in the order of writing.
  virtual Flow Read(uint32_t input, IndexRange tasks, IndexRange partitions, const OutputCallback& consume) = 0;

  /// Adds a block to the output, where `partition` is 0 if that goes to the driver. Each costs about 200 bytes, so make
  /// them large. `rows` is only added up, for StageSizes. Nobody sees any of it unless the attempt is accepted.
  virtual void Write(uint32_t partition, Buffer bytes, uint64_t rows) = 0;

  /// For StageSpec::on_update: an accumulator's share, metrics, a sample.
  virtual void Update(int64_t key, std::string update) = 0;

  /// Throws if the driver has let go of it.
  virtual Buffer ReadBlob(int64_t id) = 0;

  /// Bytes read from the user's files, for the status.
  virtual void CountInput(uint64_t bytes) = 0;
};

/// The tasks of a stage on one executor share one of these, for as long as a job is running the stage. So it is the
/// place for a parsed plan, or a hash table that the first task builds. Thread-safe.
class StageProgram {
 public:
  virtual ~StageProgram() = default;

  /// Called on a deep stack. Any exception fails the attempt; a QueryError reaches the driver as it is.
  virtual void Run(StageTask& task) = 0;
};

/// A constant of this type tells at start-up how to load one kind of program. `first` is the task that needs it first.
class StageKind {
 public:
  using Load = std::unique_ptr<StageProgram> (*)(const std::string& code, StageTask& first);
  StageKind(std::string_view kind, Load load);

  static Load Find(std::string_view kind);
};

}  // namespace firesteel::core
