#include "column/concatenate.h"

#include "column/vector_builder.h"

namespace firesteel::core {

Batch ConcatenateBatches(const Schema& schema, std::span<const Batch> batches) {
  size_t rows = 0;
  for (const Batch& batch : batches) rows += batch.size();
  std::vector<Vector> columns;
  columns.reserve(schema.size());
  for (size_t i = 0; i < schema.size(); ++i) {
    VectorBuilder builder(schema[i].type, rows);
    for (const Batch& batch : batches) builder.AppendVector(batch.column(i));
    columns.push_back(builder.Finish());
  }
  return {std::move(columns), rows};
}

}  // namespace firesteel::core
