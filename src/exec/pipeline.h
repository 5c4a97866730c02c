#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "plan/table.h"

// A pipeline pushes the morsels of a source through streaming operators into a sink, on several threads.
namespace firesteel::core {

/// One thread's part of an operator, so it never locks.
class Consumer {
 public:
  virtual ~Consumer() = default;

  /// The batch is not empty. It carries its position, and whatever is pushed on gets that position too.
  virtual Flow Push(Batch batch) = 0;

  /// No more rows of this morsel will come. Whatever is held back and not yet pushed on must go now.
  virtual Flow EndMorsel(Position /*position*/) { return Flow::kMore; }

  /// This thread has run its last morsel.
  virtual void Finish() {}
};

/// How the morsels of a pipeline are dealt to threads. Each gives the promises of those before it.
enum class Dealing : uint8_t {
  kAscending,   ///< Each thread gets ever later morsels.
  kPartitions,  ///< One thread runs a whole partition.
};

struct OperatorMetrics;

/// A streaming operator, such as a filter or the probe of a join.
struct Transform {
  /// Makes one thread's consumer. That calls only Push() on `next`; the pipeline does the rest.
  std::function<std::unique_ptr<Consumer>(Consumer& next)> new_consumer;
  Dealing dealing = Dealing::kAscending;
  OperatorMetrics* metrics = nullptr;  ///< Set by the executor.
};

/// A source and the operators that follow it.
struct Branch {
  std::shared_ptr<Source> source;
  std::vector<Transform> transforms;
  OperatorMetrics* metrics = nullptr;  ///< Set by the executor.
};

/// Rows that are ready to be produced, once: those of each branch in turn. A branch starts only when those before it
/// have ended.
struct Stream {
  std::vector<Branch> branches;

  static Stream Of(std::shared_ptr<Source> source);
  Stream Then(const Transform& transform) &&;
};

/// Ends a pipeline. Shared by all its threads.
struct Sink {
  /// Makes the consumer of one thread for one branch. Calls come one at a time, before the branch starts.
  std::function<std::unique_ptr<Consumer>()> new_consumer;
  Dealing dealing = Dealing::kAscending;
  /// Each consumer gets one unbroken run of morsels, and consumers are made in the order of their runs.
  bool needs_runs = false;
  /// Called when a thread fails, so that none waits for it.
  std::function<void()> on_failure;
};

}  // namespace firesteel::core
