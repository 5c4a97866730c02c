#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "base/query_context.h"
#include "exec/key_filters.h"
#include "exec/pipeline.h"
#include "plan/plan.h"

namespace firesteel::core {

/// What one plan node gave, and the time that it took, summed over threads and without its inputs'.
struct OperatorMetrics {
  std::atomic<uint64_t> rows = 0;
  std::atomic<uint64_t> bytes = 0;
  std::atomic<uint64_t> nanoseconds = 0;
};

struct SharedBatches;

/// Runs one resolved plan, once.
///
/// Operators are started from the root down. One that needs all of an input runs that input's pipeline before it
/// returns its own stream, so it can choose its tables after seeing the data.
class Executor {
 public:
  explicit Executor(QueryContext& context) : context_(context) {}

  /// Gives the plan's rows to `emit` in order, one call at a time, from any thread. While `emit` blocks, little more
  /// is computed.
  void Execute(const PlanPtr& plan, const BatchCallback& emit);

  /// nullptr for a node that never started.
  const OperatorMetrics* MetricsOf(const Plan& node) const;

  // For operators:

  QueryContext& context() const { return context_; }
  const Settings& settings() const { return context_.settings(); }

  /// The rows of `plan`, with the columns of its output(). Those that fail `filters` may be missing.
  Stream Start(const PlanPtr& plan, ColumnFilters filters = {});

  /// Those of the node whose operator is being started, from all joins above it.
  const ColumnFilters& key_filters() const { return key_filters_; }

  /// Pushes all of `stream` into `sink`, and waits.
  void Run(Stream stream, const Sink& sink);

  /// Gives `stream` to `emit` as Execute() does.
  void RunInOrder(Stream stream, const BatchCallback& emit);

  /// What ReadShared nodes with this id read; set while they are being started.
  const SharedBatches*& shared_rows(int64_t id) { return shared_rows_[id]; }

 private:
  QueryContext& context_;
  std::unordered_map<const Plan*, OperatorMetrics> metrics_;
  std::unordered_map<int64_t, const SharedBatches*> shared_rows_;
  const Plan* starting_ = nullptr;  ///< The node whose operator is being started.
  ColumnFilters key_filters_;
  uint64_t nested_nanoseconds_ = 0;  ///< Spent in Start() and Run() on that operator's behalf.
};

/// A constant of this type tells at start-up how to run one kind of plan node.
class Operator {
 public:
  using Start = Stream (*)(const Plan& node, Executor& executor);
  Operator(const NodeKind& kind, Start start);
};

}  // namespace firesteel::core
