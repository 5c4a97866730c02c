#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "exec/sorted_stream.h"
#include "exec/window/aggregates.h"
#include "exec/window/long_aggregate.h"
#include "exec/window/long_partition.h"

// Sorts all rows by partition and order. A morsel is then a run of whole partitions, or a slice of a long one.
namespace firesteel::core {
namespace {

Vector ComputeCall(const PlannedCall& planned, const WindowLayout& layout, WindowColumns& columns,
                   const QueryContext& context) {
  RangeTable frames;
  if (planned.reads_frames) {
    frames = FindFrames(layout, {.bound = planned.call.lower, .values = columns.Gather(planned.lower)},
                        {.bound = planned.call.upper, .values = columns.Gather(planned.upper)});
  }
  if (!planned.aggregate) return CallKernel(planned, columns, layout, frames, {});
  FrameItems items{.arguments = columns.GatherAll(planned.arguments), .filter = columns.Gather(planned.filter)};
  return AggregateOverFrames(*planned.aggregate, std::move(items), std::move(frames), context);
}

Flow ComputePartitions(const PlannedWindow& window, const Batch& partitions, const QueryContext& context,
                       const BatchCallback& emit) {
  WindowColumns columns(partitions);
  const WindowLayout layout = FindLayout(columns.GatherAll(window.read_keys.indices), window.read_keys.directions,
                                         window.partition_keys, partitions.size());
  std::vector<Vector> results;
  for (const PlannedCall& planned : window.calls) {
    context.ThrowIfCancelled();
    results.push_back(ComputeCall(planned, layout, columns, context));
  }
  return columns.EmitWith(window.passed_columns, std::move(results), emit);
}

Stream StartWindow(const Plan& node, Executor& executor) {
  const QueryContext& context = executor.context();
  SortInput input(node.input());
  const auto window = std::make_shared<const PlannedWindow>(node, input, context.settings());

  SortRequest request{.keys = window->keys, .column_count = window->column_count, .group_keys = window->partition_keys};
  request.compute_groups = [window, &context](const Batch& partitions, const BatchCallback& emit) {
    return ComputePartitions(*window, partitions, context, emit);
  };
  if (std::ranges::all_of(window->calls, CanBeSliced)) {
    request.compute_long_group = [window, &context](LongGroup partition, size_t threads) {
      return ComputeInSlices(window, std::move(partition), threads, context);
    };
  }
  return StreamSorted(input.ExtendedPlan(), request, executor);
}

const Operator kWindowOperator{KindOf<Window>(), StartWindow};

}  // namespace
}  // namespace firesteel::core
