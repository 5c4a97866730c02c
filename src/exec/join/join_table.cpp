#include "exec/join/join_table.h"

#include <algorithm>
#include <utility>

#include "base/threads.h"
#include "exec/for_each_row.h"
#include "exec/whole_columns.h"

namespace firesteel::core {

JoinTable::JoinTable(const JoinShape& shape, std::vector<Batch> batches, size_t threads, const QueryContext& context)
    : null_matches_null_(shape.null_matches_null) {
  const JoinShape::StoredColumns stored = shape.build.Stored();
  size_t rows = 0;
  for (const Batch& batch : batches) rows += batch.size();
  const bool needs_null_row = shape.gives_pairs && shape.probe.lone_rows == LoneRows::kUnmatched;
  columns_.resize(stored.exprs.size());
  std::vector<std::vector<Vector>> parts(columns_.size());
  for (const Batch& batch : std::exchange(batches, {})) {
    for (size_t i = 0; i < parts.size(); ++i) parts[i].push_back(batch.column(i));
  }
  ParallelFor(threads, parts.size(), [&](size_t i) {
    const DataType& type = stored.exprs[i]->type();
    if (needs_null_row) parts[i].push_back(Vector::Null(type, 1));
    columns_[i] = JoinParts(type, std::move(parts[i]), (threads + parts.size() - 1) / parts.size(), context);
  });
  if (rows >= kNoId)
    Fail(kUnsupportedFeature, "The smaller side of a join has {} rows; the limit is {}.", rows, kNoId - 1);
  size_ = static_cast<uint32_t>(rows);

  std::vector<Vector> keys;
  for (const size_t place : stored.key_places) keys.push_back(columns_[place].Slice(0, rows));
  columns_.resize(shape.build.plan->output().size());
  BudgetVector<uint32_t> ids(rows);
  index_ = KeyIndex::Frozen(Batch(std::move(keys), rows), ids.data(), threads, context);
  if (index_->size() < rows) GroupRowsByKey(ids, threads, context);
  if (shape.build.lone_rows != LoneRows::kNone) matched_.assign(rows + 1, 0);
}

void JoinTable::GroupRowsByKey(const BudgetVector<uint32_t>& ids, size_t threads, const QueryContext& context) {
  // A counting sort. Entry i + 1 is key i's count, then its cursor, and at last where the next key starts.
  first_rows_.assign(key_count() + 1, 0);
  const std::span<uint32_t> per_key = std::span(first_rows_).subspan(1);
  ForEachRow(size_, context, [&](size_t row) { ++per_key[ids[row]]; });
  uint32_t total = 0;
  for (uint32_t& entry : per_key) total += std::exchange(entry, total);
  if (std::ranges::is_sorted(ids)) {
    std::shift_left(per_key.begin(), per_key.end(), 1);
    per_key.back() = size_;
    return;
  }
  BudgetVector<uint32_t> rows(size_ + 1);
  ForEachRow(size_, context, [&](size_t row) { rows[per_key[ids[row]]++] = static_cast<uint32_t>(row); });
  rows.back() = size_;

  const Selection order(std::move(rows));
  ParallelFor(threads, columns_.size(), [&](size_t i) {
    const Vector ordered = columns_[i].Select(order.Slice(0, columns_[i].size()));
    std::vector<Vector> parts;
    for (size_t first = 0; first < ordered.size(); first += kBatchRows) {
      parts.push_back(ordered.Slice(first, std::min(kBatchRows, ordered.size() - first)));
    }
    columns_[i] =
        JoinParts(ordered.type(), std::move(parts), (threads + columns_.size() - 1) / columns_.size(), context);
  });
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
