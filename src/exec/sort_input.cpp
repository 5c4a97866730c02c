#include "exec/sort_input.h"

#include <algorithm>
#include <limits>
#include <memory>

#include "base/threads.h"
#include "column/compare.h"
#include "column/vector_builder.h"
#include "exec/sorting.h"
#include "plan/expr_nodes.h"

namespace firesteel::core {
namespace {

/// Window functions number a partition's rows with an INT.
constexpr size_t kMaxSortedRows = std::numeric_limits<int32_t>::max();

/// Copies what may be a few rows of something far larger, which would otherwise stay in memory until the sort ends.
class Detacher final : public Consumer {
 public:
  explicit Detacher(Consumer& next) : next_(next) {}

  Flow Push(Batch batch) override {
    std::vector<Vector> columns = batch.columns();
    for (Vector& column : columns) {
      const bool holds_more = column.type().IsNested() || column.type().physical() == PhysicalType::kString;
      if (column.is_constant() || (!holds_more && !column.is_dictionary())) continue;
      column = Concatenate(column.type(), {&column, 1});
    }
    return next_.Push(Batch(std::move(columns), batch.size(), batch.position()));
  }

 private:
  Consumer& next_;
};

/// Keeps a constant constant and a narrow decimal narrow.
Vector JoinParts(const NamedExpr& column, std::vector<Vector> parts, size_t rows) {
  const DataType& type = column.column.type;
  if (rows == 0) return Vector::Null(type, 0);
  if (column.expr->foldable()) return parts.front().Repeat(0, rows);
  if (std::ranges::any_of(parts, [](const Vector& part) { return part.encoding() != Encoding::kNarrow; })) {
    return Concatenate(type, parts);
  }
  for (Vector& part : parts) part = Vector(part.base());
  return Vector::Narrow(type, Concatenate(TypeId::kLong, parts));
}

}  // namespace

std::vector<Vector> SortedRows::Select(size_t first, size_t count, size_t column_count) const {
  const Selection rows = order.Slice(first, count);
  std::vector<Vector> selected(column_count);
  for (size_t index = 0; index < column_count; ++index) selected[index] = columns[index].Select(rows);
  return selected;
}

std::vector<size_t> SortedRows::CutBetweenGroups(std::span<const size_t> keys, size_t least_rows) const {
  std::vector<size_t> starts{0};
  while (starts.back() < order.size()) {
    const uint32_t* last = order.begin() + std::min(starts.back() + least_rows, order.size()) - 1;
    const uint32_t* end = std::partition_point(last, order.end(), [&](uint32_t row) {
      return std::ranges::all_of(keys,
                                 [&](size_t key) { return CompareRows(columns[key], row, columns[key], *last) == 0; });
    });
    starts.push_back(end - order.begin());
  }
  return starts;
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

SortedRows SortInput::SortAll(const SortColumns& keys, Executor& executor) {
  const Transform detach{.new_consumer = [](Consumer& next) { return std::make_unique<Detacher>(next); }};
  std::vector<std::vector<Vector>> parts(columns_.size());
  size_t rows = 0;
  for (const Batch& batch : executor.Collect(executor.Start(ExtendedPlan()).Then(detach))) {
    for (size_t index = 0; index < parts.size(); ++index) parts[index].push_back(batch.column(index));
    rows += batch.size();
  }
  CheckSortableRows(rows);

  const QueryContext& context = executor.context();
  SortedRows sorted{.columns = std::vector<Vector>(columns_.size())};
  ParallelFor(context.threads(), parts.size(), [&](size_t index) {
    context.ThrowIfCancelled();
    sorted.columns[index] = JoinParts(columns_[index], std::move(parts[index]), rows);
  });
  sorted.order = keys.Sort(sorted.columns, rows, context.threads(), context);
  return sorted;
}

void CheckSortableRows(size_t rows) {
  if (rows > kMaxSortedRows) {
    Fail(kUnsupportedFeature, "A sort or a window can take at most {} rows, but this one has {}.", kMaxSortedRows,
         rows);
  }
}

}  // namespace firesteel::core
