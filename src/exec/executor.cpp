#include "exec/executor.h"

#include <algorithm>
#include <utility>

#include "exec/branch_runner.h"
#include "exec/ordered_sinks.h"
#include "exec/stopwatch.h"
#include "plan/plan_nodes.h"

namespace firesteel::core {
namespace {

std::unordered_map<const NodeKind*, Operator::Start>& Operators() {
  static std::unordered_map<const NodeKind*, Operator::Start> operators;
  return operators;
}

void ExpectScans(const Plan& plan, QueryContext& context) {
  if (const auto* scan = plan.As<Scan>()) context.ExpectWork(scan->table->Size().bytes);
  for (const PlanPtr& input : plan.inputs()) ExpectScans(*input, context);
}

class Relay final : public Consumer {
 public:
  explicit Relay(Consumer& next) : next_(next) {}
  Flow Push(Batch batch) override { return next_.Push(std::move(batch)); }

 private:
  Consumer& next_;
};

/// Gives `metrics` what an operator added to `branch`. One that added nothing gets a stage that counts its rows.
void CreditTo(OperatorMetrics& metrics, Branch& branch) {
  if (branch.metrics == nullptr) branch.metrics = &metrics;
  for (size_t i = branch.transforms.size(); i > 0 && branch.transforms[i - 1].metrics == nullptr; --i) {
    branch.transforms[i - 1].metrics = &metrics;
  }
  if ((branch.transforms.empty() ? branch.metrics : branch.transforms.back().metrics) != &metrics) {
    branch.transforms.push_back(
        {.new_consumer = [](Consumer& next) { return std::make_unique<Relay>(next); }, .metrics = &metrics});
  }
}

}  // namespace

Operator::Operator(const NodeKind& kind, Start start) { Operators().emplace(&kind, start); }

Stream Stream::Of(std::shared_ptr<Source> source) { return {.branches = {{.source = std::move(source)}}}; }

Stream Stream::Then(const Transform& transform) && {
  for (Branch& branch : branches) branch.transforms.push_back(transform);
  return std::move(*this);
}

void Executor::Execute(const PlanPtr& plan, const BatchCallback& emit) {
  ExpectScans(*plan, context_);
  RunInOrder(Start(plan), emit);
}

const OperatorMetrics* Executor::MetricsOf(const Plan& node) const {
  const auto found = metrics_.find(&node);
  return found == metrics_.end() ? nullptr : &found->second;
}

Stream Executor::Start(const PlanPtr& plan, ColumnFilters filters) {
  context_.ThrowIfCancelled();
  const auto found = Operators().find(&plan->payload().kind());
  Check(found != Operators().end(), "each resolved plan node has an operator");

  OperatorMetrics& metrics = metrics_[plan.get()];
  if (starting_ != nullptr)
    std::ranges::move(FiltersOfInput(*starting_, *plan, key_filters_), std::back_inserter(filters));
  ColumnFilters filters_of_parent = std::exchange(key_filters_, std::move(filters));
  const Plan* parent = std::exchange(starting_, plan.get());
  const uint64_t nested_in_parent = std::exchange(nested_nanoseconds_, 0);
  Stopwatch stopwatch;
  Stream stream = found->second(*plan, *this);
  const uint64_t elapsed = stopwatch.Lap();
  metrics.nanoseconds += elapsed - nested_nanoseconds_;
  starting_ = parent;
  key_filters_ = std::move(filters_of_parent);
  nested_nanoseconds_ = nested_in_parent + elapsed;

  for (Branch& branch : stream.branches) CreditTo(metrics, branch);
  return stream;
}

void Executor::Run(Stream stream, const Sink& sink) {
  Stopwatch stopwatch;
  OperatorMetrics* sink_metrics = starting_ != nullptr ? &metrics_[starting_] : nullptr;
  Position first;
  for (Branch& branch : stream.branches) {
    if (RunBranch(branch, first, sink, sink_metrics, context_) == Flow::kEnough) break;
    first.partition += branch.source->PartitionCount();
    first.morsel += branch.source->MorselCount();
    branch = {};  // Frees the tables that only this branch used.
  }
  nested_nanoseconds_ += stopwatch.Lap();
}

void Executor::RunInOrder(Stream stream, const BatchCallback& emit) { Run(std::move(stream), MakeInOrderSink(emit)); }

}  // namespace firesteel::core
