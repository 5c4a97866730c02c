#include <utility>

#include "exec/aggregate/grouping.h"
#include "exec/expressions.h"

namespace firesteel::core {
namespace {

Stream StartAggregate(const Plan& node, Executor& executor) {
  const auto aggregate = std::make_shared<const BoundAggregate>(*node.As<Aggregate>(), executor.settings());
  Stream input =
      executor.Start(node.input()).Then(Projection(aggregate->inputs, node.input()->output(), executor.settings()));
  Grouping grouping(aggregate, executor.context());
  executor.Run(std::move(input), grouping.AsSink());
  return grouping.Finish();
}

const Operator kAggregate(KindOf<Aggregate>(), StartAggregate);

}  // namespace
}  // namespace firesteel::core
