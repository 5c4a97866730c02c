#pragma once

#include <span>
#include <vector>

#include "exec/executor.h"
#include "plan/plan_nodes.h"

// What operators that evaluate expressions share.
namespace firesteel::core {

/// Nondeterministic expressions, such as rand(), must see each partition whole and in order.
Dealing DealingFor(const Plan& node);

std::vector<ExprPtr> ExprsOf(std::span<const NamedExpr> columns);

/// A call's argument, computed only for the rows that pass its FILTER, if it has one: it may fail on the others.
ExprPtr Guarded(const ExprPtr& argument, const ExprPtr& filter);

/// Gives the values of `exprs` for batches with the columns `input`. `input` and `settings` outlive it.
Transform Projection(std::vector<ExprPtr> exprs, const std::vector<Attribute>& input, const Settings& settings);

/// Starts an operator that is one consumer, constructed from the node, the settings and the next consumer.
template <typename ConsumerType>
Stream StartStreaming(const Plan& node, Executor& executor) {
  const auto new_consumer = [&node, &executor](Consumer& next) {
    return std::make_unique<ConsumerType>(node, executor.settings(), next);
  };
  return executor.Start(node.input()).Then({.new_consumer = new_consumer, .dealing = DealingFor(node)});
}

}  // namespace firesteel::core
