#pragma once

#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "plan/expr.h"

namespace firesteel::core {

/// An immutable relational plan: unresolved (unresolved_plans.h) as front ends build it, or resolved (plan_nodes.h).
/// The optimizer and the executor share the resolved form.
class Plan {
 public:
  Plan(Payload payload, std::vector<PlanPtr> inputs, Origin origin);

  template <typename T>
  const T* As() const {
    return payload_.As<T>();
  }
  template <typename T>
  bool Is() const {
    return As<T>() != nullptr;
  }

  const Payload& payload() const { return payload_; }
  const std::vector<PlanPtr>& inputs() const { return inputs_; }
  const PlanPtr& input(size_t index = 0) const { return inputs_[index]; }
  const Origin& origin() const { return origin_; }
  uint32_t depth() const { return depth_; }

  /// The columns of a resolved node, in order. An id may appear twice, as after SELECT a, a.
  const std::vector<Attribute>& output() const { return output_; }

  PlanPtr WithInputs(std::vector<PlanPtr> inputs) const;

 private:
  Payload payload_;
  std::vector<PlanPtr> inputs_;
  std::vector<Attribute> output_;
  Origin origin_;
  uint32_t depth_ = 0;
};

template <typename T>
PlanPtr MakePlan(T payload, std::vector<PlanPtr> inputs = {}, Origin origin = {}) {
  return std::make_shared<Plan>(Payload::Of(std::move(payload)), std::move(inputs), std::move(origin));
}

/// Gives a replacement, or nullptr to keep the node.
using PlanRewriter = std::function<PlanPtr(const PlanPtr&)>;

/// Inputs first. Unchanged subtrees are shared, and an unchanged tree is returned as it is.
PlanPtr RewriteUp(const PlanPtr& plan, const PlanRewriter& rewrite);

/// Parents first; then the inputs of whatever stands there.
PlanPtr RewriteDown(const PlanPtr& plan, const PlanRewriter& rewrite);

/// Each expression that this node holds; not its subexpressions, nor those of the inputs.
void ForEachExpr(const Plan& node, const std::function<void(const ExprPtr&)>& visit);
PlanPtr RewriteExprs(const PlanPtr& node, const ExprRewriter& rewrite);

/// A copy of a resolved plan in which every column that it defines has a new id, so that it can stand beside the
/// original, as in a self-join. `renamed` receives the new id of each old one.
PlanPtr WithNewColumnIds(const PlanPtr& plan, std::unordered_map<ColumnId, ColumnId>& renamed);

ColumnSet IdsOf(std::span<const Attribute> columns);
Schema SchemaOf(std::span<const Attribute> columns);

}  // namespace firesteel::core
