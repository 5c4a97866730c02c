#include <algorithm>
#include <vector>

#include "optimizer/expr_properties.h"
#include "optimizer/plan_helpers.h"
#include "optimizer/rules.h"

namespace firesteel::core {
namespace {

/// A tree of inner joins, as the relations that it joins and the conjuncts that relate them.
struct JoinGraph {
  Inputs relations;
  std::vector<ExprPtr> conjuncts;  ///< Lower ones first, since they may guard those above.
  bool has_cross_product = false;
};

/// An inner join that no hint has fixed, perhaps under filters.
bool IsReorderable(const Plan& node) {
  if (node.Is<Filter>()) return IsDeterministic(node) && IsReorderable(*node.input());
  const auto* join = node.As<Join>();
  return join != nullptr && join->type == JoinType::kInner && !join->build_side.has_value() && IsDeterministic(node);
}

void AddToGraph(const PlanPtr& node, JoinGraph& graph) {
  if (!IsReorderable(*node)) {
    graph.relations.push_back(node);
    return;
  }
  for (const PlanPtr& input : node->inputs()) AddToGraph(input, graph);
  ForEachExpr(*node, [&](const ExprPtr& predicate) {
    for (ExprPtr& conjunct : Conjuncts(predicate)) graph.conjuncts.push_back(std::move(conjunct));
  });
  graph.has_cross_product = graph.has_cross_product || (node->Is<Join>() && !HasJoinKey(*node));
}

enum class Connection : uint8_t { kNone, kCondition, kKey };

Connection ConnectionBetween(const ColumnSet& joined, const Plan& relation, const std::vector<ExprPtr>& conjuncts) {
  const ColumnSet columns = IdsOf(relation.output());
  Connection best = Connection::kNone;
  for (const ExprPtr& conjunct : conjuncts) {
    if (IsJoinKey(*conjunct, joined, columns)) return Connection::kKey;
    ColumnSet read = ColumnsOf(*conjunct);
    const bool reads_both = std::erase_if(read, [&](ColumnId id) { return columns.contains(id); }) > 0 &&
                            std::erase_if(read, [&](ColumnId id) { return joined.contains(id); }) > 0;
    if (reads_both && read.empty()) best = Connection::kCondition;
  }
  return best;
}

/// The first of the relations that are best connected with those joined so far.
size_t NextRelation(const ColumnSet& joined, const JoinGraph& graph) {
  size_t next = 0;
  Connection best = Connection::kNone;
  for (size_t index = 0; index < graph.relations.size() && best != Connection::kKey; ++index) {
    const Connection connection = ConnectionBetween(joined, *graph.relations[index], graph.conjuncts);
    if (connection > best) {
      best = connection;
      next = index;
    }
  }
  return next;
}

PlanPtr Reorder(const PlanPtr& node);

PlanPtr JoinInConnectedOrder(JoinGraph graph) {
  PlanPtr plan;
  ColumnSet joined;
  while (!graph.relations.empty()) {
    const auto next = graph.relations.begin() + static_cast<ptrdiff_t>(NextRelation(joined, graph));
    const PlanPtr relation = Reorder(*next);
    graph.relations.erase(next);
    joined.merge(IdsOf(relation->output()));
    plan = plan == nullptr ? relation : MakePlan(Join{}, {plan, relation});
  }
  return FilterBy(graph.conjuncts, plan);
}

/// Leaves a tree of joins as it is, but not the trees inside its relations.
PlanPtr ReorderInsideRelations(const PlanPtr& node) {
  return IsReorderable(*node) ? MapInputs(node, ReorderInsideRelations) : Reorder(node);
}

PlanPtr Reorder(const PlanPtr& node) {
  if (!IsReorderable(*node)) return MapInputs(node, Reorder);
  JoinGraph graph;
  AddToGraph(node, graph);
  if (!graph.has_cross_product || graph.relations.size() < 3 || graph.conjuncts.empty()) {
    return ReorderInsideRelations(node);
  }
  return KeepColumns(node->output(), JoinInConnectedOrder(std::move(graph)));
}

}  // namespace

PlanPtr AvoidCrossProducts(const PlanPtr& plan, const Settings& /*settings*/) { return Reorder(plan); }

}  // namespace firesteel::core
