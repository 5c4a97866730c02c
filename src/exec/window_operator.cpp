#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "eval/binding.h"
#include "exec/slices.h"
#include "exec/sorted_stream.h"
#include "exec/window_aggregates.h"
#include "exec/window_frames.h"
#include "plan/expr_nodes.h"

// Sorts all rows by partition and order. Each batch is then a run of whole partitions.
namespace firesteel::core {
namespace {

/// A call, and the columns of the sorted input that hold its operands.
struct PlannedCall {
  WindowCall call;
  std::vector<size_t> arguments;
  std::optional<size_t> filter;
  std::optional<size_t> lower;
  std::optional<size_t> upper;
};

struct PlannedWindow {
  std::vector<PlannedCall> calls;
  SortColumns keys;
  size_t partition_keys = 0;
  size_t passed_columns = 0;
};

/// A row that FILTER rejects must not raise an error in an argument.
ExprPtr OnlyWhere(const ExprPtr& filter, const ExprPtr& argument) {
  if (filter == nullptr || argument->foldable() || argument->Is<ColumnRef>()) return argument;
  return MakeExpr(CaseWhen{}, {filter, argument, MakeLiteral(Value::Null(argument->type()))}, argument->type(), true);
}

PlannedCall PlanCall(const WindowCall& call, SortInput& input) {
  PlannedCall planned{.call = call};
  for (const ExprPtr& argument : call.arguments) {
    planned.arguments.push_back(input.Require(OnlyWhere(call.filter, argument)));
  }
  if (call.filter != nullptr) planned.filter = input.Require(call.filter);
  if (call.lower.value != nullptr) planned.lower = input.Require(call.lower.value);
  if (call.upper.value != nullptr) planned.upper = input.Require(call.upper.value);
  return planned;
}

/// The columns of one batch. Those that the calls read are gathered once.
class BatchColumns {
 public:
  explicit BatchColumns(std::vector<Vector> columns) : columns_(std::move(columns)) {}

  Vector Gather(std::optional<size_t> index) {
    if (!index) return {};
    Vector& column = columns_[*index];
    if (column.is_dictionary()) column = column.Flatten();
    return column;
  }

  std::vector<Vector> GatherAll(std::span<const size_t> indices) {
    std::vector<Vector> gathered;
    for (const size_t index : indices) gathered.push_back(Gather(index));
    return gathered;
  }

  std::vector<Vector> First(size_t count) const { return {columns_.data(), columns_.data() + count}; }

 private:
  std::vector<Vector> columns_;
};

class WindowConsumer final : public Consumer {
 public:
  WindowConsumer(const PlannedWindow& window, const QueryContext& context, Consumer& next)
      : window_(window), context_(context), next_(next) {
    for (const PlannedCall& planned : window.calls) bindings_.push_back(Bind(planned.call));
  }

  Flow Push(Batch partitions) override {
    const size_t rows = partitions.size();
    BatchColumns columns(partitions.columns());
    const WindowLayout layout =
        FindLayout(columns.GatherAll(window_.keys.indices), window_.keys.directions, window_.partition_keys, rows);

    std::vector<Vector> results;
    for (size_t index = 0; index < bindings_.size(); ++index) {
      context_.ThrowIfCancelled();
      results.push_back(Compute(window_.calls[index], bindings_[index], layout, columns));
    }
    std::vector<Vector> output = columns.First(window_.passed_columns);
    output.insert(output.end(), results.begin(), results.end());
    return EmitSlices({std::move(output), rows}, [this](Batch slice) { return next_.Push(std::move(slice)); });
  }

 private:
  using Binding = std::variant<WindowBinding, AggregateBinding>;

  Binding Bind(const WindowCall& call) const {
    if (FindFunction(call.function)->As<WindowFunction>() != nullptr) {
      return BindFunction<WindowFunction>(call.function, call.arguments, call.mode, context_.settings());
    }
    return BindFunction<AggregateFunction>(call.function, call.arguments, call.mode, context_.settings());
  }

  Vector Compute(const PlannedCall& planned, const Binding& binding, const WindowLayout& layout,
                 BatchColumns& columns) const {
    RangeTable frames = FindFrames(layout, {.bound = planned.call.lower, .values = columns.Gather(planned.lower)},
                                   {.bound = planned.call.upper, .values = columns.Gather(planned.upper)});
    std::vector<Vector> arguments = columns.GatherAll(planned.arguments);
    if (const auto* aggregate = std::get_if<AggregateBinding>(&binding)) {
      return AggregateOverFrames(*aggregate, std::move(arguments), columns.Gather(planned.filter), std::move(frames),
                                 context_);
    }
    return std::get<WindowBinding>(binding).kernel({.arguments = arguments,
                                                    .rows = frames.size(),
                                                    .partitions = layout.partitions.View(),
                                                    .peers = layout.peers.View(),
                                                    .frames = frames.View(),
                                                    .ignore_nulls = planned.call.ignore_nulls});
  }

  const PlannedWindow& window_;
  const QueryContext& context_;
  Consumer& next_;
  std::vector<Binding> bindings_;
};

Stream StartWindow(const Plan& node, Executor& executor) {
  const Window& definition = *node.As<Window>();
  std::vector<SortKey> keys;
  for (const ExprPtr& key : definition.partition_by) keys.push_back({.expr = key});
  keys.insert(keys.end(), definition.order_by.begin(), definition.order_by.end());

  SortInput input(node.input());
  PlannedWindow window{.keys = input.Require(keys),
                       .partition_keys = definition.partition_by.size(),
                       .passed_columns = node.input()->output().size()};
  for (const WindowCall& call : definition.calls) window.calls.push_back(PlanCall(call, input));

  const PlanPtr& rows = input.ExtendedPlan();
  const SortRequest request{
      .keys = window.keys, .column_count = rows->output().size(), .group_keys = window.partition_keys};
  const auto new_consumer = [window = std::make_shared<const PlannedWindow>(std::move(window)),
                             &executor](Consumer& next) {
    return std::make_unique<WindowConsumer>(*window, executor.context(), next);
  };
  return StreamSorted(rows, request, executor).Then({.new_consumer = new_consumer});
}

const Operator kWindowOperator{KindOf<Window>(), StartWindow};

}  // namespace
}  // namespace firesteel::core
