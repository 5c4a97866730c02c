#include "column/batch.h"

#include <utility>

namespace firesteel::core {

Batch::Batch(std::vector<Vector> columns, size_t size, Position position)
    : columns_(std::move(columns)), size_(size), position_(position) {}

std::vector<Vector> Batch::columns() const {
  std::vector<Vector> result;
  result.reserve(columns_.size());
  for (size_t i = 0; i < columns_.size(); ++i) result.push_back(column(i));
  return result;
}

Batch Batch::Select(const Selection& rows) const {
  Batch result(columns_, rows.size(), position_);
  result.selection_ = selection_ ? selection_->Select(rows) : rows;
  return result;
}

Batch Batch::Slice(size_t offset, size_t size) const {
  Batch result(columns_, size, position_);
  if (selection_) {
    result.selection_ = selection_->Slice(offset, size);
  } else {
    for (Vector& column : result.columns_) column = column.Slice(offset, size);
  }
  return result;
}

size_t Batch::EstimateBytes() const {
  size_t bytes = 0;
  for (const Vector& column : columns_) {
    if (column.size() > 0) bytes += column.EstimateBytes() * size_ / column.size();
  }
  return bytes;
}

}  // namespace firesteel::core
