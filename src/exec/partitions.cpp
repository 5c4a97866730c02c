#include "exec/partitions.h"

#include <algorithm>
#include <utility>

namespace firesteel::core {

uint32_t PartitionCount(const Stream& stream) {
  uint32_t count = 0;
  for (const Branch& branch : stream.branches) count += branch.source->PartitionCount();
  return count;
}

Batch FirstColumns(const Batch& batch, size_t count) {
  std::vector<Vector> columns = batch.columns();
  columns.resize(count);
  return {std::move(columns), batch.size(), batch.position()};
}

void AppendToPartition(const Batch& rows, const Selection& chosen, uint32_t partition, std::vector<Batch>& batches) {
  for (size_t first = 0; first < chosen.size(); first += kBatchRows) {
    batches.push_back(rows.Select(chosen.Slice(first, std::min(kBatchRows, chosen.size() - first))));
    batches.back().set_position({.partition = partition});
  }
}

}  // namespace firesteel::core
