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

bool Gives(const Plan& node, const Expr& expr) {
  return !AnyExpr(expr, [&](const Expr& part) {
    const auto* column = part.As<ColumnRef>();
    return column != nullptr && !std::ranges::contains(node.output(), column->id, &Attribute::id);
  });
}

std::optional<InputExpr> StepDown(const Plan& node, const ExprPtr& expr) {
  std::span<const NamedExpr> definitions;
  if (const auto* project = node.As<Project>()) definitions = project->columns;
  if (const auto* aggregate = node.As<Aggregate>()) definitions = aggregate->keys;
  const ExprRewriter inline_column = [&](const ExprPtr& part) -> ExprPtr {
    const auto* column = part->As<ColumnRef>();
    if (column == nullptr) return nullptr;
    const auto found =
        std::ranges::find(definitions, column->id, [](const NamedExpr& named) { return named.column.id; });
    return found != definitions.end() ? found->expr : nullptr;
  };
  const ExprPtr below = definitions.empty() ? expr : RewriteDown(expr, inline_column);
  for (size_t input = 0; input < node.inputs().size(); ++input) {
    if (Gives(*node.input(input), *below)) return InputExpr{input, below};
  }
  return std::nullopt;
}

bool KeepsUnmatched(JoinType type, size_t input) {
  if (type == JoinType::kFull) return true;
  return input == 0 ? type == JoinType::kLeft || type == JoinType::kAnti : type == JoinType::kRight;
}

bool Pads(JoinType type, size_t input) { return type != JoinType::kAnti && KeepsUnmatched(type, 1 - input); }

std::vector<ExprPtr> EqualityKeys(const Plan& join, size_t side) {
  std::vector<ExprPtr> keys;
  for (const ExprPtr& conjunct : Conjuncts(join.As<Join>()->condition)) {
    if (!IsCallTo(*conjunct, "=") || std::ranges::any_of(conjunct->children(), &Expr::foldable)) continue;
    for (const size_t mine : {0, 1}) {
      if (Gives(*join.input(side), *conjunct->child(mine)) &&
          Gives(*join.input(1 - side), *conjunct->child(1 - mine))) {
        keys.push_back(conjunct->child(mine));
      }
    }
  }
  return keys;
}

bool HasJoinKey(const Plan& join) {
  const ColumnSet left = IdsOf(join.input(0)->output());
  const ColumnSet right = IdsOf(join.input(1)->output());
  return std::ranges::any_of(Conjuncts(join.As<Join>()->condition),
                             [&](const ExprPtr& conjunct) { return IsJoinKey(*conjunct, left, right); });
}

}  // namespace firesteel::core
