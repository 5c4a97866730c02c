// The nodes that set the partitions which users see, and those that run users' code on them.
#include <utility>

#include "exec/user_partitions.h"
#include "plan/empty_partitions.h"
#include "plan/partition_nodes.h"
#include "plan/plan_properties.h"
#include "plan/python_nodes.h"
#include "plan/scripts.h"
#include "scheduler/query/exchanges.h"

namespace firesteel::core {
namespace {

StageOutput Place(DividedRows rows, const Repartition& repartition, Divider& divider) {
  if (repartition.placement == Placement::kByRange) {
    return RangeShuffle(std::move(rows), repartition.keys, divider).Finish(repartition.count);
  }
  Exchange exchange = ExchangeOf(rows, Exchange::Kind::kInTurn);
  exchange.count = repartition.count;
  if (repartition.placement == Placement::kByNumber) {
    exchange.kind = Exchange::Kind::kByNumber;
    exchange.keys = RequireColumns(rows, {&repartition.keys.front().expr, 1});
  } else {
    rows = InWholePartitions(std::move(rows), divider);
  }
  return divider.stages().Store(rows, exchange);
}

DividedRows DivideRepartition(const Plan& node, const ColumnFilters& /*filters*/, Divider& divider) {
  const Repartition& repartition = *node.As<Repartition>();
  const StageOutput stored = Place(divider.Divide(node.input()), repartition, divider);
  const std::vector<uint64_t>& bytes = stored.sizes.partition_bytes;
  DividedRows rows = ReadPartitions(
      stored, repartition.merges_small ? divider.sizing().MergeSmall(bytes) : EachAlone(bytes.size()), divider);
  NumberPieces(rows);
  return rows;
}

/// The pieces stay apart until something needs whole partitions.
DividedRows DivideMerge(const Plan& node, const ColumnFilters& /*filters*/, Divider& divider) {
  DividedRows rows = divider.Divide(node.input());
  const uint32_t count = node.As<MergePartitions>()->count;
  if (rows.partitions <= count) return rows;
  for (Piece& piece : rows.pieces) piece.partition = MergedPartition(piece.partition, rows.partitions, count);
  rows.partitions = count;
  return rows;
}

DividedRows DivideByPartition(const Plan& node, const ColumnFilters& /*filters*/, Divider& divider) {
  return InWholePartitions(divider.Divide(node.input()), divider, KeepsEmptyPartitions(*node.input())).Then(node);
}

DividedRows DividePythonProject(const Plan& node, const ColumnFilters& filters, Divider& divider) {
  const PythonFunction& function = node.As<PythonProject>()->columns.front().expr->As<PythonCall>()->function;
  if (function.IsIterator() || !IsDeterministic(node)) return DivideByPartition(node, filters, divider);
  return WithPartitionNumbers(divider.Divide(node.input()), divider).Then(node);
}

DividedRows DividePythonMap(const Plan& node, const ColumnFilters& filters, Divider& divider) {
  const std::optional<PythonGrouping>& grouping = node.As<PythonMap>()->grouping;
  if (!grouping.has_value()) return DivideByPartition(node, filters, divider);
  return GroupBy(divider.Divide(node.input()), grouping->keys, divider).Then(node);
}

DividedRows DividePythonWindow(const Plan& node, const ColumnFilters& /*filters*/, Divider& divider) {
  return GroupBy(divider.Divide(node.input()), node.As<PythonWindow>()->window.partition_by, divider).Then(node);
}

const DivisionRule kRepartition(KindOf<Repartition>(), DivideRepartition);
const DivisionRule kMergePartitions(KindOf<MergePartitions>(), DivideMerge);
const DivisionRule kSortPartitions(KindOf<SortPartitions>(), DivideByPartition);
const DivisionRule kRunScript(KindOf<RunScript>(), DivideByPartition);
const DivisionRule kPythonGenerate(KindOf<PythonGenerate>(), DivideByPartition);
const DivisionRule kPythonProject(KindOf<PythonProject>(), DividePythonProject);
const DivisionRule kPythonMap(KindOf<PythonMap>(), DividePythonMap);
const DivisionRule kPythonWindow(KindOf<PythonWindow>(), DividePythonWindow);

}  // namespace
}  // namespace firesteel::core
