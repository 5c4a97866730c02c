// Scans, and the nodes that leave each row in its task.
#include <algorithm>
#include <utility>

#include "optimizer/plan_helpers.h"
#include "plan/divisible_table.h"
#include "plan/empty_partitions.h"
#include "plan/expr_nodes.h"
#include "plan/partition_settings.h"
#include "scheduler/query/exchanges.h"
#include "scheduler/query/staged_table.h"

namespace firesteel::core {
namespace {

/// For EXPLAIN, which neither runs a user's code nor reads rows.
void GuessPieces(DividedRows& rows, const Scan& scan, const Divider& divider) {
  const TableSize size = scan.table->Size();
  const auto bytes = std::max(size.bytes, static_cast<uint64_t>(EstimateBytes(size.rows, scan.columns)));
  rows.pieces.resize(divider.sizing().AreFew(bytes) ? 1 : std::max<size_t>(2, DefaultParallelism(divider.context())));
  NumberPieces(rows);
}

DividedRows ReadStaged(const Scan& scan, const StagedRows& staged, Divider& divider) {
  StageBuilder& stages = divider.stages();
  const uint32_t stage = stages.AddStage(staged.stage);
  const uint32_t hole = stages.NewHole();
  stages.Show(hole, [&] { return MakePlan(scan); });
  DividedRows rows{
      .plan = MakePlan(ReadStage{hole, scan.columns, scan.table->schema(), scan.ordinals, staged.is_by_column})};
  for (uint32_t task = 0; task < staged.stage->task_count(); ++task) {
    rows.pieces.push_back({.fillings = {FillRead(*rows.plan, {{stage, IndexRange::Only(task), IndexRange::Only(0)}})}});
  }
  if (rows.pieces.empty()) rows.pieces.push_back({.fillings = {FillRead(*rows.plan, {})}});
  NumberPieces(rows);
  for (size_t task = 0; task < staged.partition_of_task.size(); ++task) {
    rows.pieces[task].partition = staged.partition_of_task[task];
    rows.partitions = staged.partitions;
  }
  return rows;
}

DividedRows ReadParts(const Scan& scan, std::vector<ExprPtr> conjuncts, const ColumnFilters& filters,
                      Divider& divider) {
  StageBuilder& stages = divider.stages();
  ReadTable read{.hole = stages.NewHole(), .columns = scan.columns, .ordinals = scan.ordinals};
  for (const ColumnFilter& filter : filters) read.wanted.push_back({filter.column, *filter.filter.As<KeysOfStage>()});
  stages.Show(read.hole, [&] {
    std::string place = scan.table->Describe();
    for (const WantedKeys& wanted : read.wanted) place += Format(", with the keys of stage {}", wanted.keys.stage);
    return FilterBy(conjuncts, ShowSource(scan.columns, place));
  });

  DividedRows rows{.table_bytes = scan.table->Size().bytes};
  if (stages.runs()) {
    for (TablePtr& part : DivideTable(scan, conjuncts, divider.context())) {
      rows.pieces.push_back({.fillings = {{.hole = read.hole, .table = std::move(part)}}});
    }
    if (rows.pieces.empty()) return ReadAll({}, scan.columns, divider);
    NumberPieces(rows);
  } else {
    GuessPieces(rows, scan, divider);
  }
  read.conjuncts = std::move(conjuncts);
  rows.plan = MakePlan(std::move(read));
  return rows;
}

/// The rows that pass deterministic conjuncts.
DividedRows ReadScan(const Scan& scan, const std::vector<ExprPtr>& conjuncts, const ColumnFilters& filters,
                     Divider& divider) {
  const auto* table = divider.stages().runs() ? dynamic_cast<const StagedTable*>(scan.table.get()) : nullptr;
  const StagedRows staged =
      table != nullptr ? table->ToStage(divider.stages().cluster(), divider.context()) : StagedRows();
  if (staged.stage == nullptr) return ReadParts(scan, conjuncts, filters, divider);
  DividedRows rows = ReadStaged(scan, staged, divider);
  rows.Extend(FilterBy(conjuncts, rows.plan));
  return rows;
}

DividedRows DivideScan(const Plan& node, const ColumnFilters& filters, Divider& divider) {
  return ReadScan(*node.As<Scan>(), {}, filters, divider);
}

/// For a node that looks at one row at a time.
DividedRows DivideRowByRow(const Plan& node, const ColumnFilters& filters, Divider& divider) {
  if (node.Is<Filter>() && node.input()->Is<Scan>() && IsDeterministic(node)) {
    return ReadScan(*node.input()->As<Scan>(), Conjuncts(node.As<Filter>()->predicate), filters, divider);
  }
  DividedRows rows = divider.DivideInput(node, filters);
  if (!IsDeterministic(node)) rows = InWholePartitions(std::move(rows), divider, KeepsEmptyPartitions(*node.input()));
  return std::move(rows).Then(node);
}

DividedRows DivideUnion(const Plan& node, const ColumnFilters& filters, Divider& divider) {
  StageBuilder& stages = divider.stages();
  const uint32_t hole = stages.NewHole();
  DividedRows all{.plan = MakePlan(ReadFragments{hole, node.output()}), .partitions = 0};
  Inputs fragments;
  for (size_t index = 0; index < node.inputs().size(); ++index) {
    DividedRows rows = divider.DivideInput(node, filters, index);
    const uint32_t fragment = stages.AddFragment(fragments.emplace_back(rows.plan));
    for (Piece& piece : rows.pieces) {
      Filling filling{.hole = hole};
      filling.runs.push_back({fragment, std::move(piece.fillings)});
      all.pieces.emplace_back(all.partitions + piece.partition).fillings.push_back(std::move(filling));
    }
    all.partitions += rows.partitions;
    all.table_bytes += rows.table_bytes;
  }
  stages.Show(hole, [&] {
    for (PlanPtr& fragment : fragments) fragment = stages.Shown(fragment);
    return node.WithInputs(fragments);
  });
  return all;
}

const DivisionRule kScan(KindOf<Scan>(), DivideScan);
const DivisionRule kProject(KindOf<Project>(), DivideRowByRow);
const DivisionRule kFilter(KindOf<Filter>(), DivideRowByRow);
const DivisionRule kExpand(KindOf<Expand>(), DivideRowByRow);
const DivisionRule kGenerate(KindOf<Generate>(), DivideRowByRow);
const DivisionRule kUnion(KindOf<Union>(), DivideUnion);

}  // namespace
}  // namespace firesteel::core
