#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "exec/spill/held_rows.h"
#include "scheduler/query/divider.h"

// The ways in which rows get from one stage to the next.
namespace firesteel::core {

/// Adds the columns that are not there yet to `rows`, and gives the place of each expression.
std::vector<size_t> RequireColumns(DividedRows& rows, std::span<const ExprPtr> exprs);

/// Keeps all columns of `rows`.
Exchange ExchangeOf(const DividedRows& rows, Exchange::Kind kind);

/// Runs the stage. Each task's rows stay together.
StageOutput Store(const DividedRows& rows, Divider& divider);

/// Runs the stage. The exchange keeps the columns that `rows` have now.
StageOutput ShuffleByHash(DividedRows rows, std::span<const ExprPtr> keys, Divider& divider);

/// A shuffle by ranges keeps its rows while the ranges are chosen, so that they are computed only once.
class RangeShuffle {
 public:
  /// Runs the stage of `rows`.
  RangeShuffle(DividedRows rows, std::span<const SortKey> keys, Divider& divider);

  uint64_t bytes() const { return kept_.sizes.bytes; }

  /// Runs the stages that give at most `count` ranges.
  StageOutput Finish(uint32_t count);

  /// Or else, all rows as one piece.
  DividedRows Gather();

 private:
  Divider& divider_;
  Exchange exchange_;
  StageOutput kept_;
};

/// A hole for all columns of `stored`. `how` is for EXPLAIN.
PlanPtr NewRead(const StageOutput& stored, std::string_view how, Divider& divider);
Filling FillRead(const Plan& read, std::vector<StageRange> ranges);

/// A piece for each of `ranges`, all in one partition.
DividedRows ReadPartitions(const StageOutput& stored, std::span<const IndexRange> ranges, Divider& divider);

/// Reads what Store() left. `ordinals` say which stored column each of `columns` is.
DividedRows ReadTasks(const StageOutput& stored, std::vector<Attribute> columns, std::vector<size_t> ordinals,
                      Divider& divider);
DividedRows ReadTasks(const StageOutput& stored, Divider& divider);

/// One piece with all of each stage in turn. They have the types of `columns`.
DividedRows ReadAll(std::span<const StageOutput> stages, std::vector<Attribute> columns, Divider& divider);

/// Makes each piece a partition.
void NumberPieces(DividedRows& rows);

/// Where one process would give one partition, so does a cluster, unless `bytes` are too many for that.
void ChoosePartitions(DividedRows& rows, uint64_t bytes, const Divider& divider);

/// One piece with all rows, in order.
DividedRows Gather(DividedRows rows, Divider& divider);

/// Rows that are equal in `keys` are in one piece, in order.
DividedRows GroupBy(DividedRows rows, std::span<const ExprPtr> keys, Divider& divider);

/// The same pieces, whose batches tell their partitions.
DividedRows WithPartitionNumbers(DividedRows rows, Divider& divider);

/// The same, with one piece for each partition. No rows move: a task computes several pieces in turn.
DividedRows InWholePartitions(DividedRows rows, Divider& divider, bool keeps_empty_partitions = true);

/// Sends the rows to the driver. The position of each batch tells its partition.
void CollectRows(const DividedRows& rows, Divider& divider, const BatchCallback& emit);
HeldRows CollectAndHold(const DividedRows& rows, Divider& divider);

}  // namespace firesteel::core
