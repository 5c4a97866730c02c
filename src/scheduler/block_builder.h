#pragma once

#include <functional>
#include <vector>

#include "column/batch.h"
#include "column/vector_builder.h"

namespace firesteel::core {

/// Joins batches into blocks that are worth encoding. Belongs to one thread.
class BlockBuilder {
 public:
  /// A block has the position of its last batch.
  BlockBuilder(Schema schema, std::function<void(const Batch& block)> take);

  /// Ignores any columns beyond the schema's.
  void Add(const Batch& batch);
  void Flush();

 private:
  Schema schema_;
  std::function<void(const Batch& block)> take_;
  std::vector<VectorBuilder> columns_;
  size_t rows_ = 0;
  Position position_;
};

}  // namespace firesteel::core
