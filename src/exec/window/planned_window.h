#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "exec/sort_input.h"
#include "exec/window/frames.h"
#include "functions/aggregate_function.h"
#include "functions/windows/window_kernel.h"

// What whole partitions and the slices of a long one have in common.
namespace firesteel::core {

/// A bound call, and the columns of the sorted input that hold its operands.
struct PlannedCall {
  WindowCall call;
  std::optional<AggregateBinding> aggregate;
  WindowKernel kernel;  ///< If it is no aggregate.
  bool reads_frames = true;

  std::vector<size_t> arguments;
  std::optional<size_t> filter;
  std::optional<size_t> lower;
  std::optional<size_t> upper;
};

/// Threads may share it.
struct PlannedWindow {
  /// Requires of `input` all that the Window `node` needs.
  PlannedWindow(const Plan& node, SortInput& input, const Settings& settings);

  std::vector<PlannedCall> calls;
  SortColumns keys;
  SortColumns read_keys;  ///< The same, or only those that partition if no call needs to know which rows tie.
  size_t partition_keys;
  size_t passed_columns;
  size_t column_count = 0;
};

/// The columns of some sorted rows. Those that the calls read are gathered once.
class WindowColumns {
 public:
  explicit WindowColumns(const Batch& rows) : columns_(rows.columns()), rows_(rows.size()) {}

  /// Without an index, the result does not exist.
  Vector Gather(std::optional<size_t> index);
  std::vector<Vector> GatherAll(std::span<const size_t> indices);

  /// Gives the first columns and then `results` to `emit`, in batches of the usual size.
  Flow EmitWith(size_t passed_columns, std::vector<Vector> results, const BatchCallback& emit) const;

 private:
  std::vector<Vector> columns_;
  size_t rows_;
};

/// The results of a call that is no aggregate.
Vector CallKernel(const PlannedCall& planned, WindowColumns& columns, const WindowLayout& layout,
                  const RangeTable& frames, const Surroundings& around);

}  // namespace firesteel::core
