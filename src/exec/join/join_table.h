#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "exec/executor.h"
#include "exec/join/join_shape.h"
#include "exec/keys/key_index.h"

namespace firesteel::core {

/// The build side of a join: its rows, with those of one key next to each other. Threads may share it.
class JoinTable {
 public:
  /// `batches` have the build side's Stored() columns.
  JoinTable(const JoinShape& shape, std::vector<Batch> batches, size_t threads, const QueryContext& context);

  /// The number of rows, and the place of a row of NULLs if the probe side's unmatched rows need one.
  uint32_t size() const { return size_; }
  uint32_t key_count() const { return static_cast<uint32_t>(index_->size()); }
  const std::vector<Vector>& columns() const { return columns_; }

  /// Writes the id of the key that each row matches, or kNoId.
  void Find(std::span<const Vector> keys, size_t rows, uint32_t* ids) const;

  /// Then a key's id is its row.
  bool keys_are_unique() const { return first_rows_.empty(); }

  /// Unless keys are unique: the rows of key i start at entry i and end at entry i + 1.
  const uint32_t* first_rows() const { return first_rows_.data(); }

  // Only when the build side has lone rows.
  void MarkMatched(uint32_t row) {
    if (!IsMatched(row)) std::atomic_ref(matched_[row]).store(1, std::memory_order_relaxed);
  }
  bool IsMatched(uint32_t row) { return std::atomic_ref(matched_[row]).load(std::memory_order_relaxed) != 0; }

 private:
  void GroupRowsByKey(const BudgetVector<uint32_t>& ids, size_t threads, const QueryContext& context);

  std::vector<bool> null_matches_null_;
  uint32_t size_ = 0;
  std::vector<Vector> columns_;
  std::optional<KeyIndex> index_;
  BudgetVector<uint32_t> first_rows_;
  BudgetVector<uint8_t> matched_;
};

}  // namespace firesteel::core
