#include "plan/plan.h"

#include <algorithm>

#include "plan/expr_nodes.h"

namespace firesteel::core {
namespace {

class ExprVisitor final : public MemberWalker {
 public:
  explicit ExprVisitor(const std::function<void(const ExprPtr&)>& visit) : visit_(visit) {}
  void Visit(ExprPtr& expr) override {
    if (expr != nullptr) visit_(expr);
  }

 private:
  const std::function<void(const ExprPtr&)>& visit_;
};

/// Replaces the expressions of a payload with `replacements`, in order.
class ExprReplacer final : public MemberWalker {
 public:
  explicit ExprReplacer(std::vector<ExprPtr> replacements) : replacements_(std::move(replacements)) {}
  void Visit(ExprPtr& expr) override {
    if (expr != nullptr) expr = std::move(replacements_[next_++]);
  }

 private:
  std::vector<ExprPtr> replacements_;
  size_t next_ = 0;
};

/// Inputs are copied first, so an id that is not yet renamed is defined here, or else outside the whole plan.
class ColumnRenamer final : public MemberWalker {
 public:
  explicit ColumnRenamer(std::unordered_map<ColumnId, ColumnId>& renamed) : renamed_(renamed) {}

  void Visit(ColumnId& id) override {
    const auto [entry, is_new] = renamed_.try_emplace(id);
    if (is_new) entry->second = NewColumnId();
    id = entry->second;
  }

  void Visit(ExprPtr& expr) override {
    if (expr == nullptr || expr->foldable()) return;
    if (const auto* column = expr->As<ColumnRef>(); column != nullptr && !renamed_.contains(column->id)) return;
    std::vector<ExprPtr> children = expr->children();
    for (ExprPtr& child : children) Visit(child);
    expr = std::make_shared<Expr>(expr->payload().Rewrite(*this), std::move(children), expr->type(), expr->nullable(),
                                  expr->origin());
  }

  void Visit(PlanPtr& plan) override {
    if (plan == nullptr) return;
    std::vector<PlanPtr> inputs = plan->inputs();
    for (PlanPtr& input : inputs) Visit(input);
    plan = std::make_shared<Plan>(plan->payload().Rewrite(*this), std::move(inputs), plan->origin());
  }

 private:
  std::unordered_map<ColumnId, ColumnId>& renamed_;
};

PlanPtr RewriteInputs(const PlanPtr& plan, const PlanRewriter& rewrite) {
  std::vector<PlanPtr> inputs = plan->inputs();
  for (PlanPtr& input : inputs) input = rewrite(input);
  return inputs == plan->inputs() ? plan : plan->WithInputs(std::move(inputs));
}

}  // namespace

Plan::Plan(Payload payload, std::vector<PlanPtr> inputs, Origin origin)
    : payload_(std::move(payload)),
      inputs_(std::move(inputs)),
      origin_(std::move(origin)),
      depth_(payload_.Summarize().depth) {
  for (const PlanPtr& input : inputs_) depth_ = std::max(depth_, input->depth_);
  CheckTreeDepth(++depth_, origin_);
  if (const NodeKind::OutputRule rule = payload_.kind().output) output_ = rule(payload_.get(), inputs_);
}

PlanPtr Plan::WithInputs(std::vector<PlanPtr> inputs) const {
  return std::make_shared<Plan>(payload_, std::move(inputs), origin_);
}

PlanPtr RewriteUp(const PlanPtr& plan, const PlanRewriter& rewrite) {
  const PlanPtr rebuilt = RewriteInputs(plan, [&](const PlanPtr& input) { return RewriteUp(input, rewrite); });
  const PlanPtr replacement = rewrite(rebuilt);
  return replacement != nullptr ? replacement : rebuilt;
}

PlanPtr RewriteDown(const PlanPtr& plan, const PlanRewriter& rewrite) {
  const PlanPtr replacement = rewrite(plan);
  return RewriteInputs(replacement != nullptr ? replacement : plan,
                       [&](const PlanPtr& input) { return RewriteDown(input, rewrite); });
}

void ForEachExpr(const Plan& node, const std::function<void(const ExprPtr&)>& visit) {
  ExprVisitor visitor(visit);
  node.payload().Inspect(visitor);
}

PlanPtr RewriteExprs(const PlanPtr& node, const ExprRewriter& rewrite) {
  std::vector<ExprPtr> exprs;
  bool changed = false;
  ForEachExpr(*node, [&](const ExprPtr& expr) {
    const ExprPtr replacement = rewrite(expr);
    exprs.push_back(replacement != nullptr ? replacement : expr);
    changed = changed || exprs.back() != expr;
  });
  if (!changed) return node;
  ExprReplacer replacer(std::move(exprs));
  return std::make_shared<Plan>(node->payload().Rewrite(replacer), node->inputs(), node->origin());
}

PlanPtr WithNewColumnIds(const PlanPtr& plan, std::unordered_map<ColumnId, ColumnId>& renamed) {
  PlanPtr copy = plan;
  ColumnRenamer(renamed).Visit(copy);
  return copy;
}

ColumnSet IdsOf(std::span<const Attribute> columns) {
  ColumnSet ids(columns.size());
  for (const Attribute& column : columns) ids.insert(column.id);
  return ids;
}

Schema SchemaOf(std::span<const Attribute> columns) {
  Schema schema;
  schema.reserve(columns.size());
  for (const Attribute& column : columns)
    schema.emplace_back(column.name, column.type, column.nullable, column.metadata);
  return schema;
}

}  // namespace firesteel::core
