#include "scheduler/query/divider.h"

#include <unordered_map>
#include <utility>

#include "optimizer/plan_helpers.h"
#include "plan/expr_nodes.h"
#include "plan/partition_nodes.h"
#include "plan/python_nodes.h"

namespace firesteel::core {
namespace {

std::unordered_map<const NodeKind*, DivisionRule::Divide>& Rules() {
  static std::unordered_map<const NodeKind*, DivisionRule::Divide> rules;
  return rules;
}

bool MovesRows(const Plan& node) {
  if (const auto* map = node.As<PythonMap>()) return map->grouping.has_value();
  return node.Is<Aggregate>() || node.Is<Sort>() || node.Is<Window>() || node.Is<PythonWindow>() ||
         node.Is<Repartition>();
}

/// What is nondeterministic must be computed once, and before the rows move. nullptr if there is nothing of the kind.
PlanPtr WithRandomOperandsBelow(const PlanPtr& node) {
  if (!MovesRows(*node) || IsDeterministic(*node)) return nullptr;
  Project below;
  for (const Attribute& column : node->input()->output()) below.columns.push_back(PassThrough(column));
  const PlanPtr above = RewriteExprs(node, [&](const ExprPtr& expr) -> ExprPtr {
    if (expr->deterministic() || expr->Is<PythonCall>()) return nullptr;
    return MakeColumnRef(below.columns.emplace_back(NameExpr("operand", expr)).column);
  });
  if (above == node) return nullptr;
  return KeepColumns(node->output(), above->WithInputs({MakePlan(std::move(below), node->inputs())}));
}

}  // namespace

DivisionRule::DivisionRule(const NodeKind& kind, Divide divide) { Rules().emplace(&kind, divide); }

DividedRows Divider::Divide(const PlanPtr& node, const ColumnFilters& filters) {
  context().ThrowIfCancelled();
  if (const PlanPtr rewritten = WithRandomOperandsBelow(node)) return Divide(rewritten);
  const auto found = Rules().find(&node->payload().kind());
  Check(found != Rules().end(), "each resolved plan node has a rule for clusters");
  DividedRows rows = found->second(*node, filters, *this);
  if (!stages_.runs()) rows.estimated_rows = estimates_.Of(node).rows;
  return rows;
}

DividedRows Divider::DivideInput(const Plan& node, const ColumnFilters& filters, size_t index) {
  return Divide(node.input(index), FiltersOfInput(node, *node.input(index), filters));
}

}  // namespace firesteel::core
