#include "exec/window/planned_window.h"

#include <algorithm>

#include "eval/binding.h"
#include "exec/expressions.h"
#include "exec/slices.h"
#include "plan/expr_nodes.h"

namespace firesteel::core {
namespace {

PlannedCall PlanCall(const WindowCall& call, SortInput& input, const Settings& settings) {
  PlannedCall planned{.call = call};
  if (const auto* function = FindFunction(call.function)->As<WindowFunction>()) {
    planned.kernel = WindowKernel::Of(BindFunction<WindowFunction>(call.function, call.arguments, call.mode, settings));
    planned.reads_frames = function->fixed_frame == nullptr;
  } else {
    planned.aggregate = BindFunction<AggregateFunction>(call.function, call.arguments, call.mode, settings);
  }
  for (const ExprPtr& argument : call.arguments) {
    planned.arguments.push_back(input.Require(Guarded(argument, call.filter)));
  }
  if (call.filter != nullptr) planned.filter = input.Require(call.filter);
  if (call.lower.value != nullptr) planned.lower = input.Require(call.lower.value);
  if (call.upper.value != nullptr) planned.upper = input.Require(call.upper.value);
  return planned;
}

bool ReadsOrder(const PlannedCall& planned) {
  const auto is_range = [](const FrameBound& bound) {
    return bound.kind == FrameBound::Kind::kPeers || bound.kind == FrameBound::Kind::kValue;
  };
  return planned.kernel.reads_peers ||
         (planned.reads_frames && (is_range(planned.call.lower) || is_range(planned.call.upper)));
}

}  // namespace

PlannedWindow::PlannedWindow(const Plan& node, SortInput& input, const Settings& settings)
    : partition_keys(node.As<Window>()->partition_by.size()), passed_columns(node.input()->output().size()) {
  const Window& window = *node.As<Window>();
  std::vector<SortKey> all_keys;
  for (const ExprPtr& key : window.partition_by) all_keys.push_back({.expr = key});
  all_keys.insert(all_keys.end(), window.order_by.begin(), window.order_by.end());
  keys = input.Require(all_keys);
  for (const WindowCall& call : window.calls) calls.push_back(PlanCall(call, input, settings));
  read_keys = keys.First(std::ranges::any_of(calls, ReadsOrder) ? all_keys.size() : partition_keys);
  column_count = input.ExtendedPlan()->output().size();
}

Vector WindowColumns::Gather(std::optional<size_t> index) {
  if (!index) return {};
  Vector& column = columns_[*index];
  if (column.is_dictionary()) column = column.Flatten();
  return column;
}

std::vector<Vector> WindowColumns::GatherAll(std::span<const size_t> indices) {
  std::vector<Vector> gathered;
  for (const size_t index : indices) gathered.push_back(Gather(index));
  return gathered;
}

Flow WindowColumns::EmitWith(size_t passed_columns, std::vector<Vector> results, const BatchCallback& emit) const {
  results.insert(results.begin(), columns_.data(), columns_.data() + passed_columns);
  return EmitSlices({std::move(results), rows_}, emit);
}

Vector CallKernel(const PlannedCall& planned, WindowColumns& columns, const WindowLayout& layout,
                  const RangeTable& frames, const Surroundings& around) {
  const std::vector<Vector> arguments = columns.GatherAll(planned.arguments);
  const WindowInput input{.arguments = arguments,
                          .rows = layout.partitions.size(),
                          .partitions = layout.partitions.View(),
                          .peers = layout.peers().View(),
                          .frames = frames.View(),
                          .ignore_nulls = planned.call.ignore_nulls};
  return planned.kernel.compute(input, around);
}

}  // namespace firesteel::core
