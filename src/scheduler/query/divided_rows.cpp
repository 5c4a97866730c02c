#include "scheduler/query/divided_rows.h"

#include <algorithm>
#include <utility>

#include "plan/expr_nodes.h"

namespace firesteel::core {
namespace {

bool IsAmong(const ExprPtr& expr, const ColumnSet& columns) {
  const auto* column = expr->As<ColumnRef>();
  return column != nullptr && columns.contains(column->id);
}

/// The columns of `node` that have the values of `columns` of its input.
ColumnSet ColumnsAfter(const Plan& node, const ColumnSet& columns) {
  ColumnSet after;
  if (node.Is<Expand>()) return after;
  for (const Attribute& column : node.output()) {
    if (columns.contains(column.id)) after.insert(column.id);
  }
  std::span<const NamedExpr> defined;
  if (const auto* project = node.As<Project>()) defined = project->columns;
  if (const auto* aggregate = node.As<Aggregate>()) defined = aggregate->keys;
  for (const NamedExpr& named : defined) {
    if (IsAmong(named.expr, columns)) after.insert(named.column.id);
  }
  return after;
}

}  // namespace

bool Clustering::Groups(std::span<const ExprPtr> exprs) const {
  return !keys.empty() && std::ranges::all_of(keys, [&](const ColumnSet& key) {
    return std::ranges::any_of(exprs, [&](const ExprPtr& expr) { return IsAmong(expr, key); });
  });
}

bool Clustering::IsBy(std::span<const ExprPtr> exprs) const {
  return !keys.empty() && std::ranges::equal(exprs, keys, IsAmong);
}

void Clustering::AddColumns(std::span<const ExprPtr> exprs) {
  keys.resize(exprs.size());
  for (size_t key = 0; key < exprs.size(); ++key) {
    if (const auto* column = exprs[key]->As<ColumnRef>()) keys[key].insert(column->id);
  }
}

DividedRows DividedRows::Then(const Plan& node) && {
  Extend(node.WithInputs({plan}));
  return std::move(*this);
}

void DividedRows::Extend(PlanPtr above) {
  if (above == plan) return;
  plan = std::move(above);
  for (ColumnSet& key : clustering.keys) key = ColumnsAfter(*plan, key);
}

}  // namespace firesteel::core
