#include "analyzer/definitions.h"

#include <algorithm>
#include <utility>

#include "analyzer/relation.h"
#include "plan/expr_nodes.h"

namespace firesteel::core {
namespace {

using OperandVisitor = std::function<void(ExprPtr&)>;

void ForEachOperand(NamedExpr& column, const OperandVisitor& visit) { visit(column.expr); }

void ForEachOperand(Window& window, const OperandVisitor& visit) {
  WindowCall& call = window.calls.front();
  std::ranges::for_each(window.partition_by, visit);
  for (SortKey& key : window.order_by) visit(key.expr);
  std::ranges::for_each(call.arguments, visit);
  for (ExprPtr* optional : {&call.filter, &call.lower.value, &call.upper.value}) {
    if (*optional != nullptr) visit(*optional);
  }
}

Attribute& ColumnOf(NamedExpr& column) { return column.column; }
Attribute& ColumnOf(Window& window) { return window.calls.front().column; }

void CollectReferences(const ExprPtr& expr, std::vector<ExprPtr>& references) {
  if (expr->Is<ColumnRef>()) references.push_back(expr);
  if (expr->foldable()) return;
  for (const ExprPtr& child : expr->children()) CollectReferences(child, references);
}

ColumnId IdOf(const ExprPtr& reference) { return reference->As<ColumnRef>()->id; }

bool SameSpecification(const Window& left, const Window& right) {
  const auto same_key = [](const SortKey& first, const SortKey& second) {
    return first.direction == second.direction && *first.expr == *second.expr;
  };
  return std::ranges::equal(left.partition_by, right.partition_by, ExprEqual()) &&
         std::ranges::equal(left.order_by, right.order_by, same_key);
}

}  // namespace

/// Puts each needed definition into the lowest layer that lies above all that it reads.
class Definitions::Layers {
 public:
  Layers(const Definitions& definitions, const Plan& input) : definitions_(definitions) {
    for (const Attribute& column : input.output()) {
      if (definitions.Contains(column.id)) heights_.emplace(column.id, 0);
    }
  }

  /// How many layers it takes to have the column.
  size_t Place(ColumnId id) {
    const auto definition = definitions_.by_id_.find(id);
    if (definition == definitions_.by_id_.end()) return 0;
    if (const auto placed = heights_.find(id); placed != heights_.end()) return placed->second;
    size_t below = 0;
    for (const ExprPtr& read : definition->second.reads) below = std::max(below, Place(IdOf(read)));
    if (below == layers_.size()) layers_.emplace_back();
    std::visit([&](const auto& body) { layers_[below].Add(body); }, definition->second.body);
    return heights_[id] = below + 1;
  }

  PlanPtr Build(PlanPtr plan) && {
    for (Layer& layer : layers_) {
      plan = AppendColumns(plan, std::move(layer.columns));
      for (Window& window : layer.windows) plan = MakePlan(std::move(window), {plan});
    }
    return plan;
  }

 private:
  struct Layer {
    std::vector<NamedExpr> columns;
    std::vector<Window> windows;

    void Add(const NamedExpr& column) { columns.push_back(column); }
    void Add(const Window& window) {
      const auto same =
          std::ranges::find_if(windows, [&](const Window& other) { return SameSpecification(window, other); });
      if (same == windows.end()) {
        windows.push_back(window);
      } else {
        same->calls.push_back(window.calls.front());
      }
    }
  };

  const Definitions& definitions_;
  std::unordered_map<ColumnId, size_t> heights_;
  std::vector<Layer> layers_;
};

ExprPtr Definitions::Add(Body body) {
  Definition definition;
  uint32_t own_depth = 0;
  const auto inspect = [&](ExprPtr& operand) {
    CollectReferences(operand, definition.reads);
    own_depth = std::max(own_depth, operand->depth());
  };
  std::visit([&](auto& alternative) { ForEachOperand(alternative, inspect); }, body);
  for (const ExprPtr& read : definition.reads) {
    const auto other = by_id_.find(IdOf(read));
    if (other != by_id_.end()) definition.depth = std::max(definition.depth, other->second.depth);
  }
  definition.depth += std::max(own_depth, 1U);
  CheckTreeDepth(definition.depth, {});

  const Attribute column = std::visit([](auto& alternative) { return ColumnOf(alternative); }, body);
  definition.body = std::move(body);
  by_id_.emplace(column.id, std::move(definition));
  return MakeColumnRef(column);
}

ExprPtr Definitions::Define(const ExprPtr& expr) {
  if (expr->Is<ColumnRef>() || expr->Is<Literal>()) return expr;
  if (!expr->deterministic()) return Add(NameExpr("shared", expr));
  ExprPtr& reference = by_expr_[expr];
  if (reference == nullptr) reference = Add(NameExpr("shared", expr));
  return reference;
}

ExprPtr Definitions::Define(Window window) { return Add(std::move(window)); }

ExprPtr Definitions::Redefine(ColumnId id, const ExprRewriter& rewrite) {
  Body body = by_id_.at(id).body;
  std::visit(
      [&](auto& alternative) {
        ForEachOperand(alternative, [&](ExprPtr& operand) { operand = rewrite(operand); });
        ColumnOf(alternative).id = NewColumnId();
      },
      body);
  return Add(std::move(body));
}

PlanPtr Definitions::Provide(PlanPtr plan, std::span<const ExprPtr> exprs) const {
  if (by_id_.empty()) return plan;
  std::vector<ExprPtr> references;
  for (const ExprPtr& expr : exprs) CollectReferences(expr, references);
  Layers layers(*this, *plan);
  for (const ExprPtr& reference : references) layers.Place(IdOf(reference));
  return std::move(layers).Build(std::move(plan));
}

std::vector<ExprPtr> Definitions::Sources(std::span<const ExprPtr> exprs) const {
  std::vector<ExprPtr> pending;
  for (const ExprPtr& expr : exprs) CollectReferences(expr, pending);
  std::vector<ExprPtr> sources;
  ColumnSet seen;
  for (size_t next = 0; next < pending.size(); ++next) {
    const ColumnId id = IdOf(pending[next]);
    if (!seen.insert(id).second) continue;
    if (const auto definition = by_id_.find(id); definition != by_id_.end()) {
      pending.insert(pending.end(), definition->second.reads.begin(), definition->second.reads.end());
    } else {
      sources.push_back(pending[next]);
    }
  }
  return sources;
}

}  // namespace firesteel::core
