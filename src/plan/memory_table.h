#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "plan/table.h"

namespace firesteel::core {

/// Rows that are already in memory, such as VALUES. They are divided evenly among `partitions`.
TablePtr MakeMemoryTable(Schema schema, const std::vector<Batch>& batches, uint32_t partitions = 1);

/// The same from values that have the schema's types.
TablePtr MakeValuesTable(Schema schema, const std::vector<std::vector<Value>>& rows, uint32_t partitions = 1);

/// Whether one of the two above made `table`.
bool IsMemoryTable(const Table& table);

/// One row and no columns: what a SELECT without FROM reads.
TablePtr MakeOneRowTable();
bool IsOneRowTable(const Table& table);

/// The BIGINT column `id`, from `start` up to but not including `end`. `step` is not zero.
TablePtr MakeRangeTable(int64_t start, int64_t end, int64_t step, uint32_t partitions);

/// Gives `batches` in order, as one partition.
std::unique_ptr<Source> MakeBatchSource(std::vector<Batch> batches);

}  // namespace firesteel::core
