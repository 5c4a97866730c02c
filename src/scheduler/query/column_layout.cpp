#include "scheduler/query/column_layout.h"

#include <utility>
#include <vector>

#include "column/batch_codec.h"
#include "exec/slices.h"

namespace firesteel::core {
namespace {

/// Each group is a small share of those before it, so that these few suffice for any task.
constexpr uint32_t kGroups = 128;
constexpr uint64_t kLeastGroupBytes = uint64_t{4} << 20U;
constexpr uint64_t kGroupsInAll = 20;

uint32_t PartitionOf(uint32_t group, size_t column, size_t columns) {
  return static_cast<uint32_t>((group * (columns + 1)) + column);
}

}  // namespace

uint32_t ColumnPartitionCount(size_t columns) { return PartitionOf(kGroups, 0, columns); }

void ColumnWriter::Write(const Batch& block) {
  if (group_bytes_ > kLeastGroupBytes + (all_bytes_ / kGroupsInAll) && group_ + 1 < kGroups) {
    all_bytes_ += std::exchange(group_bytes_, 0);
    ++group_;
  }
  const size_t columns = block.column_count();
  for (size_t column = 0; column < columns; ++column) {
    Buffer bytes = EncodeVector(block.column(column));
    group_bytes_ += bytes.size();
    task_.Write(PartitionOf(group_, column, columns), std::move(bytes), 0);
  }
  Buffer size = Buffer::Allocate<uint64_t>(1);
  *size.mutable_data<uint64_t>() = block.size();
  task_.Write(PartitionOf(group_, columns, columns), std::move(size), block.size());
}

Flow ReadColumns(StageTask& task, TaskOfInput written, const Schema& schema, std::span<const size_t> ordinals,
                 const BatchCallback& emit) {
  const auto blocks_of = [&](uint32_t group, size_t column) {
    std::vector<Buffer> blocks;
    task.Read(written.input, IndexRange::Only(written.task),
              IndexRange::Only(PartitionOf(group, column, schema.size())), [&](OutputBlock block) {
                blocks.push_back(std::move(block.bytes));
                return Flow::kMore;
              });
    return blocks;
  };
  for (uint32_t group = 0; group < kGroups; ++group) {
    const std::vector<Buffer> sizes = blocks_of(group, schema.size());
    if (sizes.empty()) break;
    std::vector<std::vector<Buffer>> encoded;
    for (const size_t ordinal : ordinals) encoded.push_back(blocks_of(group, ordinal));
    for (size_t block = 0; block < sizes.size(); ++block) {
      const size_t rows = *sizes[block].data<uint64_t>();
      std::vector<Vector> columns;
      for (size_t i = 0; i < encoded.size(); ++i) {
        columns.push_back(DecodeVector(schema[ordinals[i]].type, rows, std::exchange(encoded[i].at(block), {})));
      }
      if (EmitSlices({std::move(columns), rows}, emit) == Flow::kEnough) return Flow::kEnough;
    }
  }
  return Flow::kMore;
}

}  // namespace firesteel::core
