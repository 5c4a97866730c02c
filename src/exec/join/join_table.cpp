#include "exec/join/join_table.h"

#include <algorithm>
#include <utility>

#include "base/threads.h"

namespace firesteel::core {
namespace {

/// Below this many rows, waking other threads takes longer than the work.
constexpr size_t kRowsForThreads = size_t{1} << 15U;

}  // namespace

JoinTable::JoinTable(const JoinShape& shape, std::vector<Batch> batches, size_t threads, const QueryContext& context)
    : null_matches_null_(shape.null_matches_null) {
  const JoinShape::StoredColumns stored = shape.build.Stored();
  size_t rows = 0;
  for (const Batch& batch : batches) rows += batch.size();
  if (rows < kRowsForThreads) threads = 1;
  const bool needs_null_row = shape.gives_pairs && shape.probe.lone_rows == LoneRows::kUnmatched;
  columns_.resize(stored.exprs.size());
  ParallelFor(threads, stored.exprs.size(), [&](size_t i) {
    VectorBuilder builder(stored.exprs[i]->type(), rows + 1);
    for (const Batch& batch : batches) builder.AppendVector(batch.column(i));
    if (needs_null_row) builder.AppendNull();
    columns_[i] = builder.Finish();
  });
  batches.clear();
  if (rows >= kNoId)
    Fail(kUnsupportedFeature, "The smaller side of a join has {} rows; the limit is {}.", rows, kNoId - 1);
  size_ = static_cast<uint32_t>(rows);

  std::vector<Vector> keys;
  for (const size_t place : stored.key_places) keys.push_back(columns_[place].Slice(0, rows));
  columns_.resize(shape.build.plan->output().size());
  BudgetVector<uint32_t> ids(rows);
  index_ = KeyIndex::Frozen(Batch(std::move(keys), rows), ids.data(), context);
  if (index_->size() < rows) GroupRowsByKey(ids, threads);
  if (shape.build.lone_rows != LoneRows::kNone) matched_.assign(rows + 1, 0);
}

void JoinTable::GroupRowsByKey(const BudgetVector<uint32_t>& ids, size_t threads) {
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
  ParallelFor(threads, columns_.size(),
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
