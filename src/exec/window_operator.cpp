#include <algorithm>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "eval/binding.h"
#include "exec/sort_input.h"
#include "exec/window_aggregates.h"
#include "exec/window_frames.h"
#include "plan/expr_nodes.h"

// Sorts all rows by partition and order. Each morsel is then a run of whole partitions, computed when it is read.
namespace firesteel::core {
namespace {

constexpr size_t kMorselRows = 16'384;

/// A call, and the columns of the sorted input that hold its operands.
struct PlannedCall {
  WindowCall call;
  std::vector<size_t> arguments;
  std::optional<size_t> filter;
  std::optional<size_t> lower;
  std::optional<size_t> upper;
};

struct SortedWindow {
  std::vector<PlannedCall> calls;
  SortColumns keys;
  size_t partition_keys = 0;
  size_t passed_columns = 0;
  SortedRows rows;
  std::vector<size_t> morsel_starts;  ///< Ends with the number of rows.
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

/// The columns of one morsel. Those that the calls read are gathered once.
class MorselColumns {
 public:
  explicit MorselColumns(std::vector<Vector> columns) : columns_(std::move(columns)) {}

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

class WindowReader final : public MorselReader {
 public:
  WindowReader(const SortedWindow& window, const QueryContext& context) : window_(window), context_(context) {
    for (const PlannedCall& planned : window.calls) bindings_.push_back(Bind(planned.call));
  }

  void Read(size_t morsel, const BatchCallback& emit) override {
    const size_t first = window_.morsel_starts[morsel];
    const size_t rows = window_.morsel_starts[morsel + 1] - first;
    MorselColumns columns(window_.rows.Select(first, rows, window_.rows.columns.size()));
    const WindowLayout layout =
        FindLayout(columns.GatherAll(window_.keys.indices), window_.keys.directions, window_.partition_keys, rows);

    std::vector<Vector> results;
    for (size_t index = 0; index < bindings_.size(); ++index) {
      context_.ThrowIfCancelled();
      results.push_back(Compute(window_.calls[index], bindings_[index], layout, columns));
    }
    std::vector<Vector> output = columns.First(window_.passed_columns);
    output.insert(output.end(), results.begin(), results.end());

    const Batch whole(std::move(output), rows);
    for (size_t offset = 0; offset < rows; offset += kBatchRows) {
      if (emit(whole.Slice(offset, std::min(kBatchRows, rows - offset))) == Flow::kEnough) return;
    }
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
                 MorselColumns& columns) const {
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

  const SortedWindow& window_;
  const QueryContext& context_;
  std::vector<Binding> bindings_;
};

class WindowSource final : public Source {
 public:
  WindowSource(SortedWindow window, const QueryContext& context) : window_(std::move(window)), context_(context) {}

  size_t MorselCount() const override { return window_.morsel_starts.size() - 1; }
  std::unique_ptr<MorselReader> NewReader() override { return std::make_unique<WindowReader>(window_, context_); }

 private:
  SortedWindow window_;
  const QueryContext& context_;
};

Stream StartWindow(const Plan& node, Executor& executor) {
  const Window& definition = *node.As<Window>();
  std::vector<SortKey> keys;
  for (const ExprPtr& key : definition.partition_by) keys.push_back({.expr = key});
  keys.insert(keys.end(), definition.order_by.begin(), definition.order_by.end());

  SortInput input(node.input());
  SortedWindow window{.keys = input.Require(keys),
                      .partition_keys = definition.partition_by.size(),
                      .passed_columns = node.input()->output().size()};
  for (const WindowCall& call : definition.calls) window.calls.push_back(PlanCall(call, input));
  window.rows = input.SortAll(window.keys, executor);
  window.morsel_starts =
      window.rows.CutBetweenGroups(std::span(window.keys.indices).first(window.partition_keys), kMorselRows);
  return Stream::Of(std::make_shared<WindowSource>(std::move(window), executor.context()));
}

const Operator kWindowOperator{KindOf<Window>(), StartWindow};

}  // namespace
}  // namespace firesteel::core
