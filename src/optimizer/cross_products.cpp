#include <algorithm>
#include <vector>

#include "optimizer/expr_properties.h"
#include "optimizer/join_graph.h"
#include "optimizer/rules.h"

namespace firesteel::core {
namespace {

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

PlanPtr JoinInConnectedOrder(JoinGraph graph) {
  if (graph.conjuncts.empty() || std::ranges::all_of(graph.written, &JoinGraph::WrittenJoin::has_key)) return nullptr;
  PlanPtr plan;
  ColumnSet joined;
  while (!graph.relations.empty()) {
    const auto next = graph.relations.begin() + static_cast<ptrdiff_t>(NextRelation(joined, graph));
    joined.merge(IdsOf((*next)->output()));
    plan = plan == nullptr ? *next : MakePlan(Join{}, {plan, *next});
    graph.relations.erase(next);
  }
  return plan;
}

}  // namespace

PlanPtr AvoidCrossProducts(const PlanPtr& plan, const Settings& /*settings*/) {
  return ReorderJoins(plan, {.may_move = &Expr::deterministic, .reorder = JoinInConnectedOrder});
}

}  // namespace firesteel::core
