#include "optimizer/join_graph.h"

#include <algorithm>

#include "optimizer/plan_helpers.h"
#include "plan/expr_nodes.h"

namespace firesteel::core {
namespace {

bool OnlyDropsColumns(const Project& project) {
  return std::ranges::all_of(project.columns, [](const NamedExpr& named) {
    const auto* column = named.expr->As<ColumnRef>();
    return column != nullptr && column->id == named.column.id;
  });
}

class JoinTreeRewriter {
 public:
  explicit JoinTreeRewriter(const JoinReordering& reordering) : reordering_(reordering) {}

  PlanPtr Rewrite(const PlanPtr& node) const {
    if (!IsPartOfTree(*node)) return MapInputs(node, [&](const PlanPtr& input) { return Rewrite(input); });
    JoinGraph graph;
    PlanPtr as_written = AddToGraph(node, graph);
    const PlanPtr joined = graph.relations.size() >= 3 ? reordering_.reorder(graph) : nullptr;
    if (joined == nullptr) return as_written;
    return KeepColumns(node->output(), FilterBy(graph.conjuncts, joined));
  }

 private:
  /// An inner join that no hint has fixed, perhaps under filters and choices of columns.
  bool IsPartOfTree(const Plan& node) const {
    if (const auto* project = node.As<Project>()) return OnlyDropsColumns(*project) && IsPartOfTree(*node.input());
    if (const auto* filter = node.As<Filter>()) {
      return IsPartOfTree(*node.input()) && reordering_.may_move(*filter->predicate);
    }
    const auto* join = node.As<Join>();
    return join != nullptr && join->type == JoinType::kInner && !join->build_side.has_value() &&
           (join->condition == nullptr || reordering_.may_move(*join->condition));
  }

  /// Gives the tree in its own order, with the trees inside its relations rewritten.
  PlanPtr AddToGraph(const PlanPtr& node, JoinGraph& graph) const {
    if (!IsPartOfTree(*node)) return graph.relations.emplace_back(Rewrite(node));
    std::vector<size_t> firsts;
    PlanPtr rewritten = MapInputs(node, [&](const PlanPtr& input) {
      firsts.push_back(graph.relations.size());
      return AddToGraph(input, graph);
    });
    if (node->Is<Project>()) return rewritten;
    ForEachExpr(*node, [&](const ExprPtr& predicate) {
      for (ExprPtr& conjunct : Conjuncts(predicate)) graph.conjuncts.push_back(std::move(conjunct));
    });
    if (node->Is<Join>()) graph.written.emplace_back(firsts[0], firsts[1], graph.relations.size(), HasJoinKey(*node));
    return rewritten;
  }

  const JoinReordering& reordering_;
};

}  // namespace

PlanPtr ReorderJoins(const PlanPtr& plan, const JoinReordering& reordering) {
  return JoinTreeRewriter(reordering).Rewrite(plan);
}

}  // namespace firesteel::core
