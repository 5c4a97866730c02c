#include <algorithm>
#include <deque>
#include <mutex>
#include <utility>

#include "eval/evaluator.h"
#include "exec/aggregate/group_table.h"
#include "exec/expressions.h"
#include "plan/observations.h"

namespace firesteel::core {
namespace {

/// The states of every thread. It outlives the plan.
class Tally {
 public:
  Tally(Observe observe, const QueryContext& context)
      : observe_(std::move(observe)), aggregate_(observe_.aggregate, context.settings()), context_(context) {}

  const BoundAggregate& aggregate() const { return aggregate_; }

  GroupTable& NewTable() {
    const std::scoped_lock lock(mutex_);
    return tables_.emplace_back(aggregate_);
  }

  Observation Finish() const {
    GroupTable total(aggregate_);
    for (const GroupTable& table : tables_) total.Merge(table.Export(), context_);
    const Plan& metrics = *observe_.metrics;
    Evaluator evaluator(ExprsOf(metrics.As<Project>()->columns), metrics.input()->output(), context_.settings());
    Observation observation{.name = observe_.name, .frame_id = observe_.frame_id};
    for (const Attribute& metric : metrics.output()) observation.keys.push_back(metric.name);
    for (const Vector& value : evaluator.Evaluate(total.Output(0, 1))) observation.values.push_back(value.GetValue(0));
    return observation;
  }

 private:
  Observe observe_;
  BoundAggregate aggregate_;
  const QueryContext& context_;
  std::mutex mutex_;
  std::deque<GroupTable> tables_;
};

class ObservingConsumer final : public Consumer {
 public:
  ObservingConsumer(Tally& tally, const Plan& input, const Settings& settings, Consumer& next)
      : table_(tally.NewTable()), operands_(tally.aggregate().inputs, input.output(), settings), next_(next) {}

  Flow Push(Batch batch) override {
    table_.Add({operands_.Evaluate(batch), batch.size()});
    return next_.Push(std::move(batch));
  }

 private:
  GroupTable& table_;
  Evaluator operands_;
  Consumer& next_;
};

Stream StartObserve(const Plan& node, Executor& executor) {
  Observer* observer = executor.context().observer();
  if (observer == nullptr) return executor.Start(node.input());
  const auto tally = std::make_shared<Tally>(*node.As<Observe>(), executor.context());
  observer->Expect(node.As<Observe>()->name, [tally] { return tally->Finish(); });
  const auto new_consumer = [tally, &node, &executor](Consumer& next) {
    return std::make_unique<ObservingConsumer>(*tally, *node.input(), executor.settings(), next);
  };
  const bool needs_order = std::ranges::any_of(tally->aggregate().functions, &AggregateBinding::order_sensitive);
  return executor.Start(node.input())
      .Then({.new_consumer = new_consumer, .dealing = needs_order ? Dealing::kPartitions : Dealing::kAscending});
}

const Operator kObserve(KindOf<Observe>(), StartObserve);

}  // namespace
}  // namespace firesteel::core
