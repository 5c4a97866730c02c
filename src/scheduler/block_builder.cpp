#include "scheduler/block_builder.h"

#include <utility>

namespace firesteel::core {
namespace {

/// A decoded column of a block fits a core's own cache.
constexpr size_t kBlockRows = 16 * kBatchRows;
constexpr size_t kBlockBytes = size_t{4} << 20U;

/// Of a vector from a VectorBuilder.
size_t BytesHeld(const Vector& built) {
  size_t bytes = built.size() * ByteWidth(built.type().physical());
  for (const Buffer& text : built.heap()) bytes += text.size();
  for (size_t i = 0; i < built.type().fields().size(); ++i) bytes += BytesHeld(built.child(i));
  return bytes;
}

}  // namespace

BlockBuilder::BlockBuilder(Schema schema, std::function<void(const Batch& block)> take)
    : schema_(std::move(schema)), take_(std::move(take)) {}

void BlockBuilder::Add(const Batch& batch) {
  if (columns_.empty()) {
    for (const Field& field : schema_) columns_.emplace_back(field.type, batch.size());
  }
  size_t bytes = 0;
  for (size_t i = 0; i < columns_.size(); ++i) {
    columns_[i].AppendVector(batch.column(i));
    bytes += BytesHeld(columns_[i].Finish());
  }
  rows_ += batch.size();
  position_ = batch.position();
  if (rows_ >= kBlockRows || bytes >= kBlockBytes) Flush();
}

void BlockBuilder::Flush() {
  if (rows_ == 0) return;
  std::vector<Vector> columns;
  for (const VectorBuilder& column : std::exchange(columns_, {})) columns.push_back(column.Finish());
  take_({std::move(columns), std::exchange(rows_, 0), position_});
}

}  // namespace firesteel::core
