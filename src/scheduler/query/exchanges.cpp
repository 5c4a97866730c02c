#include "scheduler/query/exchanges.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "column/batch_codec.h"
#include "eval/binding.h"
#include "exec/slices.h"
#include "exec/sort_input.h"
#include "exec/spill/key_ranges.h"
#include "plan/expr_nodes.h"

namespace firesteel::core {
namespace {

/// ChooseBounds() takes no more, so that where these are all the rows, the ranges are those of one process.
constexpr double kSampledRowsPerRange = 300;
constexpr double kMostSampledRows = 1'000'000;

std::vector<size_t> FirstOrdinals(size_t count) {
  std::vector<size_t> ordinals(count);
  std::ranges::iota(ordinals, size_t{0});
  return ordinals;
}

PlanPtr NewRead(const StageOutput& stored, std::vector<Attribute> columns, std::vector<size_t> ordinals,
                const std::string& place, Divider& divider) {
  const uint32_t hole = divider.stages().NewHole();
  divider.stages().Show(hole, [&] { return ShowSource(columns, place); });
  return MakePlan(ReadStage{.hole = hole,
                            .columns = std::move(columns),
                            .stored = SchemaOf(stored.columns),
                            .ordinals = std::move(ordinals)});
}

HeldRows SampleKeys(const StageOutput& stored, std::span<const size_t> keys, uint32_t count, Divider& divider) {
  std::vector<Attribute> columns;
  for (const size_t key : keys) columns.push_back(stored.columns[key]);
  DividedRows sample = ReadTasks(stored, columns, {keys.begin(), keys.end()}, divider);
  const double share =
      std::min(kSampledRowsPerRange * count, kMostSampledRows) / static_cast<double>(stored.sizes.rows);
  if (share < 1) {
    const ExprPtr random = MakeCall("rand", {MakeLiteral(Value::Long(0))}, divider.settings());
    const ExprPtr is_chosen = MakeCall("<", {random, MakeLiteral(Value::Double(share))}, divider.settings());
    NumberPieces(sample);
    sample = WithPartitionNumbers(std::move(sample), divider).ThenMake(Filter{is_chosen});
  }
  return CollectAndHold(sample, divider);
}

/// Makes the fragment of `rows` one that runs inside a new one. Gives its number.
uint32_t Nest(DividedRows& rows, uint32_t hole, bool keeps_empty_partitions, Divider& divider) {
  StageBuilder& stages = divider.stages();
  stages.Show(hole, [&] { return stages.Shown(rows.plan); });
  PlanPtr outer = MakePlan(ReadFragments{hole, rows.plan->output(), keeps_empty_partitions});
  return stages.AddFragment(std::exchange(rows.plan, std::move(outer)));
}

}  // namespace

std::vector<size_t> RequireColumns(DividedRows& rows, std::span<const ExprPtr> exprs) {
  SortInput input(rows.plan);
  std::vector<size_t> places;
  for (const ExprPtr& expr : exprs) places.push_back(input.Require(expr));
  rows.Extend(input.ExtendedPlan());
  return places;
}

Exchange ExchangeOf(const DividedRows& rows, Exchange::Kind kind) {
  return {.kind = kind, .column_count = rows.plan->output().size()};
}

StageOutput Store(const DividedRows& rows, Divider& divider) {
  return divider.stages().Store(rows, ExchangeOf(rows, Exchange::Kind::kTogether));
}

StageOutput ShuffleByHash(DividedRows rows, std::span<const ExprPtr> keys, Divider& divider) {
  Exchange exchange = ExchangeOf(rows, Exchange::Kind::kByHash);
  exchange.count = divider.sizing().shuffle_partitions();
  exchange.keys = RequireColumns(rows, keys);
  return divider.stages().Store(rows, exchange);
}

RangeShuffle::RangeShuffle(DividedRows rows, std::span<const SortKey> keys, Divider& divider)
    : divider_(divider), exchange_(ExchangeOf(rows, Exchange::Kind::kByRange)) {
  std::vector<ExprPtr> exprs;
  for (const SortKey& key : keys) {
    exprs.push_back(key.expr);
    exchange_.directions.push_back(key.direction);
  }
  exchange_.keys = RequireColumns(rows, exprs);
  kept_ = Store(rows, divider);
}

StageOutput RangeShuffle::Finish(uint32_t count) {
  const HeldRows sample = SampleKeys(kept_, exchange_.keys, count, divider_);
  exchange_.bounds =
      ChooseBounds(sample, {FirstOrdinals(exchange_.keys.size()), exchange_.directions}, count, divider_.context());
  exchange_.count = divider_.stages().runs() ? static_cast<uint32_t>(exchange_.bounds.size() + 1) : count;
  return divider_.stages().Store(ReadTasks(kept_, divider_), exchange_);
}

DividedRows RangeShuffle::Gather() {
  const auto columns = std::span(kept_.columns).first(exchange_.column_count);
  DividedRows rows = ReadTasks(kept_, {columns.begin(), columns.end()}, FirstOrdinals(columns.size()), divider_);
  rows.pieces = {{.fillings = {FillRead(*rows.plan, {{.stage = kept_.stage}})}}};
  rows.partitions = 1;
  return rows;
}

PlanPtr NewRead(const StageOutput& stored, std::string_view how, Divider& divider) {
  return NewRead(stored, stored.columns, FirstOrdinals(stored.columns.size()),
                 Format("{} of stage {}", how, stored.stage), divider);
}

Filling FillRead(const Plan& read, std::vector<StageRange> ranges) {
  return {.hole = read.As<ReadStage>()->hole, .ranges = std::move(ranges)};
}

DividedRows ReadPartitions(const StageOutput& stored, std::span<const IndexRange> ranges, Divider& divider) {
  DividedRows rows{.plan = NewRead(stored, "the shuffle", divider),
                   .estimated_rows = static_cast<double>(stored.sizes.rows)};
  for (const IndexRange& range : ranges) {
    rows.pieces.push_back({.fillings = {FillRead(*rows.plan, {{.stage = stored.stage, .partitions = range}})}});
  }
  return rows;
}

DividedRows ReadTasks(const StageOutput& stored, std::vector<Attribute> columns, std::vector<size_t> ordinals,
                      Divider& divider) {
  DividedRows rows{
      .plan = NewRead(stored, std::move(columns), std::move(ordinals), Format("stage {}", stored.stage), divider),
      .estimated_rows = static_cast<double>(stored.sizes.rows)};
  for (const IndexRange& tasks : divider.sizing().TaskRanges(stored.sizes.task_bytes)) {
    rows.pieces.push_back({.fillings = {FillRead(*rows.plan, {{stored.stage, tasks, IndexRange::Only(0)}})}});
  }
  ChoosePartitions(rows, stored.sizes.bytes, divider);
  return rows;
}

DividedRows ReadTasks(const StageOutput& stored, Divider& divider) {
  return ReadTasks(stored, stored.columns, FirstOrdinals(stored.columns.size()), divider);
}

DividedRows ReadAll(std::span<const StageOutput> stages, std::vector<Attribute> columns, Divider& divider) {
  DividedRows rows;
  std::vector<StageRange> ranges;
  std::string place = stages.empty() ? "nothing" : "all of stage";
  for (const StageOutput& stored : stages) {
    place += Format("{} {}", ranges.empty() ? "" : ",", stored.stage);
    ranges.push_back({.stage = stored.stage, .partitions = IndexRange::Only(0)});
    rows.estimated_rows += static_cast<double>(stored.sizes.rows);
  }
  rows.plan = NewRead({.columns = columns}, columns, FirstOrdinals(columns.size()), place, divider);
  rows.pieces.push_back({.fillings = {FillRead(*rows.plan, std::move(ranges))}});
  return rows;
}

void NumberPieces(DividedRows& rows) {
  rows.partitions = 0;
  for (Piece& piece : rows.pieces) piece.partition = rows.partitions++;
}

void ChoosePartitions(DividedRows& rows, uint64_t bytes, const Divider& divider) {
  if (!divider.sizing().FitPartition(bytes)) return NumberPieces(rows);
  rows.partitions = 1;
  for (Piece& piece : rows.pieces) piece.partition = 0;
}

DividedRows Gather(DividedRows rows, Divider& divider) {
  if (divider.IsOnePiece(rows)) {
    ChoosePartitions(rows, 0, divider);
    return rows;
  }
  const StageOutput stored = Store(rows, divider);
  return ReadAll({&stored, 1}, stored.columns, divider);
}

DividedRows GroupBy(DividedRows rows, std::span<const ExprPtr> keys, Divider& divider) {
  if (rows.clustering.Groups(keys)) return rows;
  if (keys.empty() || divider.IsOnePiece(rows)) return Gather(std::move(rows), divider);
  const StageOutput stored = ShuffleByHash(std::move(rows), keys, divider);
  std::vector<IndexRange> ranges = divider.sizing().TaskRanges(stored.sizes.partition_bytes);
  DividedRows grouped = ReadPartitions(stored, ranges, divider);
  grouped.clustering.ranges = std::move(ranges);
  grouped.clustering.AddColumns(keys);
  ChoosePartitions(grouped, stored.sizes.bytes, divider);
  return grouped;
}

DividedRows WithPartitionNumbers(DividedRows rows, Divider& divider) {
  const uint32_t hole = divider.stages().NewHole();
  const uint32_t fragment = Nest(rows, hole, /*keeps_empty_partitions=*/false, divider);
  for (Piece& piece : rows.pieces) {
    Filling filling{.hole = hole, .partition = piece.partition};
    filling.runs.push_back({fragment, std::exchange(piece.fillings, {})});
    piece.fillings.push_back(std::move(filling));
  }
  return rows;
}

DividedRows InWholePartitions(DividedRows rows, Divider& divider, bool keeps_empty_partitions) {
  const uint32_t hole = divider.stages().NewHole();
  const uint32_t fragment = Nest(rows, hole, keeps_empty_partitions, divider);
  std::vector<Piece> whole;
  for (uint32_t partition = 0; partition < rows.partitions; ++partition) {
    whole.push_back({.partition = partition, .fillings = {{.hole = hole, .partition = partition}}});
  }
  for (Piece& piece : rows.pieces) {
    whole[piece.partition].fillings.front().runs.push_back({fragment, std::move(piece.fillings)});
  }
  rows.pieces = std::move(whole);
  rows.clustering = {};
  return rows;
}

void CollectRows(const DividedRows& rows, Divider& divider, const BatchCallback& emit) {
  const Schema schema = SchemaOf(rows.plan->output());
  divider.stages().Collect(rows, ExchangeOf(rows, Exchange::Kind::kToDriver), [&](uint32_t task, const Buffer& block) {
    return EmitSlices(DecodeBatch(schema, {block.data(), block.size()}), [&](Batch batch) {
      batch.set_position({.partition = rows.pieces[task].partition, .morsel = task});
      return emit(std::move(batch));
    });
  });
}

HeldRows CollectAndHold(const DividedRows& rows, Divider& divider) {
  RowStore store(SchemaOf(rows.plan->output()), divider.context());
  CollectRows(rows, divider, [&](const Batch& batch) {
    store.Add(batch);
    return Flow::kMore;
  });
  return store.Finish();
}

}  // namespace firesteel::core
