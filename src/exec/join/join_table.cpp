#include "exec/join/join_table.h"

#include <algorithm>
#include <utility>

#include "base/threads.h"
#include "exec/expressions.h"
#include "plan/expr_nodes.h"

namespace firesteel::core {
namespace {

/// Below this many rows, waking other threads takes longer than the work.
constexpr size_t kRowsForThreads = size_t{1} << 15U;

size_t ThreadsFor(size_t rows, const QueryContext& context) { return rows < kRowsForThreads ? 1 : context.threads(); }

/// The place of `expr` in `exprs`, where it is added if it is missing.
size_t FindOrAdd(std::vector<ExprPtr>& exprs, const ExprPtr& expr) {
  const size_t place =
      std::ranges::find_if(exprs, [&](const ExprPtr& other) { return *other == *expr; }) - exprs.begin();
  if (place == exprs.size()) exprs.push_back(expr);
  return place;
}

}  // namespace

JoinTable::JoinTable(const JoinShape& shape, Executor& executor) : null_matches_null_(shape.null_matches_null) {
  const std::vector<Attribute>& input = shape.build.plan->output();
  std::vector<ExprPtr> exprs;
  for (const Attribute& column : input) exprs.push_back(MakeColumnRef(column));
  std::vector<size_t> key_places;
  for (const ExprPtr& key : shape.build.keys) key_places.push_back(FindOrAdd(exprs, key));

  std::vector<Batch> batches =
      executor.Collect(executor.Start(shape.build.plan).Then(Projection(exprs, input, executor.settings())));
  size_t rows = 0;
  for (const Batch& batch : batches) rows += batch.size();
  const bool needs_null_row = shape.gives_pairs && shape.probe.lone_rows == LoneRows::kUnmatched;
  columns_.resize(exprs.size());
  ParallelFor(ThreadsFor(rows, executor.context()), exprs.size(), [&](size_t i) {
    VectorBuilder builder(exprs[i]->type(), rows + 1);
    for (const Batch& batch : batches) builder.AppendVector(batch.column(i));
    if (needs_null_row) builder.AppendNull();
    columns_[i] = builder.Finish();
  });
  batches.clear();
  if (rows >= kNoId)
    Fail(kUnsupportedFeature, "The smaller side of a join has {} rows; the limit is {}.", rows, kNoId - 1);
  size_ = static_cast<uint32_t>(rows);

  std::vector<Vector> keys;
  for (const size_t place : key_places) keys.push_back(columns_[place].Slice(0, rows));
  columns_.resize(input.size());
  BudgetVector<uint32_t> ids(rows);
  index_ = KeyIndex::Frozen(Batch(std::move(keys), rows), ids.data(), executor.context());
  if (index_->size() < rows) GroupRowsByKey(ids, executor.context());
  if (shape.build.lone_rows != LoneRows::kNone) matched_.assign(rows + 1, 0);
}

void JoinTable::GroupRowsByKey(const BudgetVector<uint32_t>& ids, const QueryContext& context) {
  // A counting sort. Entry i + 1 is key i's count, then its cursor, and at last where the next key starts.
  first_rows_.assign(key_count() + 1, 0);
  const std::span<uint32_t> per_key = std::span(first_rows_).subspan(1);
  for (const uint32_t id : ids) ++per_key[id];
  uint32_t total = 0;
  for (uint32_t& entry : per_key) total += std::exchange(entry, total);
  BudgetVector<uint32_t> rows(size_ + 1);
  for (uint32_t row = 0; row < size_; ++row) rows[per_key[ids[row]]++] = row;
  rows.back() = size_;
  if (std::ranges::is_sorted(ids)) return;

  const Selection order(std::move(rows));
  ParallelFor(ThreadsFor(size_, context), columns_.size(),
              [&](size_t i) { columns_[i] = columns_[i].Select(order.Slice(0, columns_[i].size())).Flatten(); });
}

void JoinTable::Find(std::span<const Vector> keys, size_t rows, uint32_t* ids) const {
  index_->Find(keys, rows, ids);
  for (size_t i = 0; i < keys.size(); ++i) {
    if (null_matches_null_[i] || !keys[i].MayHaveNulls()) continue;
    const Vector flat = keys[i].Flatten();
    const uint8_t* nulls = flat.nulls();
    for (size_t row = 0; row < rows; ++row) ids[row] = nulls[row] != 0 ? kNoId : ids[row];
  }
}

}  // namespace firesteel::core
