#include "python/group_operators.h"

#include <algorithm>
#include <utility>

#include "exec/slices.h"
#include "exec/sorted_stream.h"
#include "exec/window/frames.h"
#include "plan/expr_nodes.h"

// Operators that feed whole groups to Python: applyInPandas() and its relatives, and window functions.
namespace firesteel::core {
namespace {

struct GroupKeys {
  SortColumns columns;  ///< Those that form the groups, then those that order each group.
  size_t group_keys = 0;
};

GroupKeys RequireKeys(SortInput& input, std::span<const ExprPtr> group_by, std::span<const SortKey> order_by) {
  std::vector<SortKey> keys;
  for (const ExprPtr& key : group_by) keys.push_back({.expr = key});
  keys.insert(keys.end(), order_by.begin(), order_by.end());
  return {.columns = input.Require(keys), .group_keys = group_by.size()};
}

std::vector<size_t> RequireAll(SortInput& input, std::span<const ExprPtr> exprs) {
  std::vector<size_t> indices;
  for (const ExprPtr& expr : exprs) indices.push_back(input.Require(expr));
  return indices;
}

WindowLayout LayoutOf(const Batch& groups, const GroupKeys& keys) {
  return FindLayout(PickColumns(groups, keys.columns.indices).columns(), keys.columns.directions, keys.group_keys,
                    groups.size());
}

/// How one operator speaks to its workers about a batch of whole groups.
struct GroupProtocol {
  std::shared_ptr<PythonJob> job;
  std::vector<size_t> inputs;
  std::function<BudgetVector<uint32_t>(const Batch& groups)> find_bounds;
  /// If set, answers have a row for each row, and stand beside this many of its columns.
  std::optional<size_t> passed_columns;
};

class GroupFeeder final : public Consumer {
 public:
  GroupFeeder(GroupProtocol protocol, Consumer& next) : protocol_(std::move(protocol)), next_(next) {}

  Flow Push(Batch groups) override {
    if (task_ == nullptr) {
      task_ = std::make_unique<PythonTask>(*protocol_.job, groups.position().partition,
                                           [this](const Batch& answer) { return Answer(answer); });
    }
    std::vector<Vector> passed = groups.columns();
    passed.resize(protocol_.passed_columns.value_or(0));
    passed_ = Batch(std::move(passed), groups.size());
    answered_ = 0;
    const Batch inputs = PickColumns(groups, protocol_.inputs);
    return task_->Send({&inputs, 1}, protocol_.find_bounds(groups));
  }

  void Finish() override {
    if (task_ != nullptr) task_->Stop();
  }

 private:
  Flow Answer(const Batch& answer) {
    if (!protocol_.passed_columns.has_value()) return next_.Push(answer);
    const size_t first = std::exchange(answered_, answered_ + answer.size());
    Check(answered_ <= passed_.size(), "a worker answers only the rows that it was sent");
    return next_.Push(SideBySide(passed_.Slice(first, answer.size()), answer));
  }

  GroupProtocol protocol_;
  Consumer& next_;
  std::unique_ptr<PythonTask> task_;
  Batch passed_;
  size_t answered_ = 0;
};

Stream Feed(SortInput& input, const GroupKeys& keys, const GroupProtocol& protocol, Executor& executor) {
  const auto new_consumer = [protocol](Consumer& next) { return std::make_unique<GroupFeeder>(protocol, next); };
  const PlanPtr& rows = input.ExtendedPlan();
  const SortRequest request{.keys = keys.columns, .column_count = rows->output().size(), .group_keys = keys.group_keys};
  return StreamSorted(rows, request, executor).Then({.new_consumer = new_consumer});
}

/// Where each group begins, and then the number of rows.
BudgetVector<uint32_t> GroupStarts(const Batch& groups, const GroupKeys& keys) {
  const RangeTable ranges = LayoutOf(groups, keys).partitions;
  BudgetVector<uint32_t> starts{0};
  while (starts.back() < groups.size()) starts.push_back(ranges.end[starts.back()]);
  return starts;
}

/// A bound of a frame, and the column that holds its value, if it has one.
struct PlannedEdge {
  PlannedEdge(const FrameBound& frame_bound, SortInput& input) : bound(frame_bound) {
    if (bound.value != nullptr) column = input.Require(bound.value);
  }

  FrameEdge In(const Batch& groups) const {
    return {.bound = bound, .values = column.has_value() ? groups.column(*column).Flatten() : Vector()};
  }

  FrameBound bound;
  std::optional<size_t> column;
};

Stream StartWindow(const Plan& node, Executor& executor) {
  const Window& window = node.As<PythonWindow>()->window;
  SortInput input(node.input());
  const GroupKeys keys = RequireKeys(input, window.partition_by, window.order_by);
  std::vector<ExprPtr> calls;
  std::vector<std::pair<PlannedEdge, PlannedEdge>> frames;
  for (const WindowCall& call : window.calls) {
    calls.push_back(call.arguments.front());
    frames.emplace_back(PlannedEdge(call.lower, input), PlannedEdge(call.upper, input));
  }

  // For each call, where every row's frame begins and then where every row's frame ends.
  const auto find_frames = [keys, frames](const Batch& groups) {
    const WindowLayout layout = LayoutOf(groups, keys);
    BudgetVector<uint32_t> bounds;
    for (const auto& [lower, upper] : frames) {
      const RangeTable ranges = FindFrames(layout, lower.In(groups), upper.In(groups));
      bounds.insert(bounds.end(), ranges.begin.begin(), ranges.begin.end());
      bounds.insert(bounds.end(), ranges.end.begin(), ranges.end.end());
    }
    return bounds;
  };
  const Schema results = SchemaOf(std::span(node.output()).last(calls.size()));
  const auto job = std::make_shared<PythonJob>(JobKind::kWindow, calls, results, executor.context());
  const GroupProtocol protocol{.job = job,
                               .inputs = RequireAll(input, job->inputs()),
                               .find_bounds = find_frames,
                               .passed_columns = node.input()->output().size()};
  return Feed(input, keys, protocol, executor);
}

const Operator kWindowOperator(KindOf<PythonWindow>(), StartWindow);

}  // namespace

Stream FeedGroups(std::shared_ptr<PythonJob> job, const PythonGrouping& grouping, const PlanPtr& input,
                  Executor& executor) {
  // The sort holds only what the function and the keys need, rather than the input's columns as well.
  Project operands;
  const auto compute = [&](ExprPtr& expr) {
    operands.columns.push_back(NameExpr("operand", expr));
    expr = MakeColumnRef(operands.columns.back().column);
  };
  std::vector<ExprPtr> arguments = job->inputs();
  PythonGrouping by = grouping;
  std::ranges::for_each(arguments, compute);
  std::ranges::for_each(by.keys, compute);
  for (SortKey& key : by.order_by) compute(key.expr);

  SortInput sorted(MakePlan(std::move(operands), {input}));
  const GroupKeys keys = RequireKeys(sorted, by.keys, by.order_by);
  const GroupProtocol protocol{.job = std::move(job),
                               .inputs = RequireAll(sorted, arguments),
                               .find_bounds = [keys](const Batch& groups) { return GroupStarts(groups, keys); }};
  return Feed(sorted, keys, protocol, executor);
}

Batch SideBySide(const Batch& left, const Batch& right) {
  std::vector<Vector> columns = left.columns();
  std::ranges::move(right.columns(), std::back_inserter(columns));
  return {std::move(columns), left.size()};
}

}  // namespace firesteel::core
