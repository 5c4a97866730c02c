#include "exec/sort_input.h"

#include <limits>

#include "exec/sorting.h"
#include "plan/expr_nodes.h"

namespace firesteel::core {
namespace {

/// Window functions number a partition's rows with an INT.
constexpr size_t kMaxSortedRows = std::numeric_limits<int32_t>::max();

}  // namespace

SortColumns SortColumns::First(size_t count) const {
  return {.indices = {indices.data(), indices.data() + count},
          .directions = {directions.data(), directions.data() + count}};
}

Selection SortColumns::Sort(std::span<const Vector> columns, size_t rows, size_t threads,
                            const QueryContext& context) const {
  std::vector<Vector> keys;
  keys.reserve(indices.size());
  for (const size_t index : indices) keys.push_back(columns[index]);
  return SortRows(keys, directions, rows, threads, context);
}

SortInput::SortInput(PlanPtr plan) : plan_(std::move(plan)) {
  for (const Attribute& column : plan_->output()) {
    columns_.push_back(PassThrough(column));
    indices_.emplace(columns_.back().expr, columns_.size() - 1);
  }
}

size_t SortInput::Require(const ExprPtr& expr) {
  if (expr->deterministic()) {
    const auto [found, is_new] = indices_.emplace(expr, columns_.size());
    if (!is_new) return found->second;
  }
  columns_.push_back(NameExpr("operand", expr));
  return columns_.size() - 1;
}

SortColumns SortInput::Require(std::span<const SortKey> keys) {
  SortColumns columns;
  for (const SortKey& key : keys) {
    columns.indices.push_back(Require(key.expr));
    columns.directions.push_back(key.direction);
  }
  return columns;
}

const PlanPtr& SortInput::ExtendedPlan() {
  if (columns_.size() > plan_->output().size()) plan_ = MakePlan(Project{columns_}, {plan_});
  return plan_;
}

void CheckSortableRows(size_t rows) {
  if (rows > kMaxSortedRows) {
    Fail(kUnsupportedFeature, "A sort or a window can take at most {} rows, but this one has {}.", kMaxSortedRows,
         rows);
  }
}

}  // namespace firesteel::core
