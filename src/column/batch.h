#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "column/vector.h"

namespace firesteel::core {

/// The rows that operators aim to pass at a time. A batch may have more or fewer.
inline constexpr size_t kBatchRows = 2048;

/// Where a batch belongs. Rows are in order by morsel, and then by arrival: one thread runs a whole morsel.
struct Position {
  uint32_t partition = 0;
  uint64_t morsel = 0;
};

/// Rows of equally long vectors. It may have rows but no columns.
///
/// Filtering only records a selection; a column is narrowed to it when it is asked for, so readers see live rows
/// only, numbered from zero.
class Batch {
 public:
  Batch() = default;
  Batch(std::vector<Vector> columns, size_t size, Position position = {});

  size_t size() const { return size_; }
  size_t column_count() const { return columns_.size(); }
  Vector column(size_t index) const { return selection_ ? columns_[index].Select(*selection_) : columns_[index]; }
  std::vector<Vector> columns() const;

  const Position& position() const { return position_; }
  void set_position(Position position) { position_ = position; }

  Batch Select(const Selection& rows) const;
  Batch Slice(size_t offset, size_t size) const;

  size_t EstimateBytes() const;

 private:
  std::vector<Vector> columns_;
  std::optional<Selection> selection_;
  size_t size_ = 0;
  Position position_;
};

}  // namespace firesteel::core
