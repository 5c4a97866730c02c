#include "optimizer/plan_helpers.h"

#include <algorithm>
#include <unordered_set>

#include "optimizer/expr_properties.h"

namespace firesteel::core {

Definitions DefinitionsOf(std::span<const NamedExpr> columns) {
  Definitions definitions(columns.size());
  for (const NamedExpr& named : columns) definitions.emplace(named.column.id, named.expr);
  return definitions;
}

PlanPtr MapInputs(const PlanPtr& node, const std::function<PlanPtr(const PlanPtr&)>& rewrite) {
  Inputs inputs;
  for (const PlanPtr& input : node->inputs()) inputs.push_back(rewrite(input));
  return inputs == node->inputs() ? node : node->WithInputs(std::move(inputs));
}

PlanPtr FilterBy(std::span<const ExprPtr> conjuncts, const PlanPtr& input) {
  std::unordered_set<ExprPtr, ExprHash, ExprEqual> seen;
  std::vector<ExprPtr> distinct;
  for (const ExprPtr& conjunct : conjuncts) {
    if (!conjunct->deterministic() || seen.insert(conjunct).second) distinct.push_back(conjunct);
  }
  return distinct.empty() ? input : MakePlan(Filter{MakeAnd(distinct)}, {input});
}

PlanPtr KeepColumns(std::span<const Attribute> columns, const PlanPtr& input) {
  if (std::ranges::equal(columns, input->output(), {}, &Attribute::id, &Attribute::id)) return input;
  Project project;
  for (const Attribute& column : columns) project.columns.push_back(PassThrough(column));
  return MakePlan(std::move(project), {input});
}

bool HasJoinKey(const Plan& join) {
  const ColumnSet left = IdsOf(join.input(0)->output());
  const ColumnSet right = IdsOf(join.input(1)->output());
  return std::ranges::any_of(Conjuncts(join.As<Join>()->condition),
                             [&](const ExprPtr& conjunct) { return IsJoinKey(*conjunct, left, right); });
}

}  // namespace firesteel::core
