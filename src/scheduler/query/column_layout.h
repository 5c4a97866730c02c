#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "column/batch.h"
#include "scheduler/cluster/stage.h"
#include "scheduler/cluster/stage_task.h"

// The output of a task, laid out so that a reader fetches only its own columns. Blocks form groups, of which a reader
// holds one at a time. A group has a partition for each column, and one more with the number of rows in each block.
namespace firesteel::core {

/// Of a stage that writes so many columns.
uint32_t ColumnPartitionCount(size_t columns);

class ColumnWriter {
 public:
  explicit ColumnWriter(StageTask& task) : task_(task) {}

  void Write(const Batch& block);

 private:
  StageTask& task_;
  uint32_t group_ = 0;
  uint64_t group_bytes_ = 0;
  uint64_t all_bytes_ = 0;
};

/// Gives the columns at `ordinals` of what one task of an input wrote.
Flow ReadColumns(StageTask& task, TaskOfInput written, const Schema& schema, std::span<const size_t> ordinals,
                 const BatchCallback& emit);

}  // namespace firesteel::core
