#include "exec/aggregate/spilled_groups.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/threads.h"
#include "exec/morsel_tasks.h"
#include "exec/slices.h"
#include "exec/spill/placers.h"

namespace firesteel::core {
namespace {

Schema KeyFields(const BoundAggregate& aggregate) {
  Schema schema;
  for (const DataType& type : aggregate.key_types) schema.push_back({.type = type});
  return schema;
}

Schema StateRowSchema(const BoundAggregate& aggregate) {
  Schema schema = KeyFields(aggregate);
  for (const AggregateBinding& function : aggregate.functions) schema.push_back({.type = function.state_type});
  return schema;
}

Schema DistinctRowSchema(const BoundAggregate& aggregate, const AggregateCall& call) {
  Schema schema = KeyFields(aggregate);
  for (const ExprPtr& argument : call.arguments) schema.push_back({.type = argument->type()});
  return schema;
}

/// Pieces that fit in memory, such that rows that are equal in the first `key_count` columns are in the same one.
std::vector<HeldRows> DivideByKeys(HeldRows rows, size_t key_count, const QueryContext& context) {
  const uint32_t count = key_count == 0 ? 1 : Room(context).PieceCount(rows.size());
  if (count == 1) return std::move(rows).Partitions();
  std::vector<size_t> keys(key_count);
  std::iota(keys.begin(), keys.end(), size_t{0});
  const size_t column_count = rows.schema().size();
  return Shuffle(std::move(rows), column_count, PlaceByHash(std::move(keys), count), context).Partitions();
}

void MergePiece(const BoundAggregate& aggregate, const HeldRows& piece, const QueryContext& context,
                const BatchCallback& emit) {
  GroupTable table(aggregate);
  piece.Emit([&](const Batch& rows) {
    context.ThrowIfCancelled();
    table.MergeStateRows(rows);
    return Flow::kMore;
  });
  table.EmitOutput(emit);
}

}  // namespace

SpilledGroups::SpilledGroups(std::shared_ptr<const BoundAggregate> aggregate, const QueryContext& context)
    : aggregate_(std::move(aggregate)), context_(context), states_(StateRowSchema(*aggregate_), context) {
  states_.Spill();
  const std::vector<AggregateCall>& calls = aggregate_->node.aggregates;
  for (size_t call = 0; call < calls.size(); ++call) {
    if (!calls[call].distinct) continue;
    distinct_.emplace_back(new DistinctRows{call, {DistinctRowSchema(*aggregate_, calls[call]), context}});
    distinct_.back()->rows.Spill();
  }
}

void SpilledGroups::Add(const GroupTable& table, size_t rank) {
  AddStates(table, rank, DistinctStates::kLeftOut);
  for (const std::unique_ptr<DistinctRows>& distinct : distinct_) {
    ForEachSlice(table.DistinctRows(distinct->call), context_, [&](Batch rows, size_t /*first*/) {
      rows.set_position({.morsel = rank});
      distinct->rows.Add(rows);
    });
  }
}

void SpilledGroups::AddStates(const GroupTable& table, size_t rank, DistinctStates distinct) {
  for (size_t first = 0; first < table.size(); first += kBatchRows) {
    context_.ThrowIfCancelled();
    Batch rows = table.StateRows(first, std::min(kBatchRows, table.size() - first), distinct);
    rows.set_position({.morsel = rank});
    states_.Add(rows);
  }
}

void SpilledGroups::AggregateDistinctRows(DistinctRows& distinct) {
  // They are divided by their arguments as well, so one group may have more of them than fit in memory.
  HeldRows rows = distinct.rows.Finish();
  const size_t column_count = rows.schema().size();
  const std::vector<HeldRows> pieces = DivideByKeys(std::move(rows), column_count, context_);
  ParallelFor(context_.threads(), pieces.size(), [&](size_t piece) {
    GroupTable table(*aggregate_);
    pieces[piece].Emit([&](const Batch& batch) {
      context_.ThrowIfCancelled();
      table.AddDistinctRows(distinct.call, batch);
      return Flow::kMore;
    });
    AddStates(table, piece, DistinctStates::kIncluded);
  });
}

Stream SpilledGroups::Finish() {
  for (const std::unique_ptr<DistinctRows>& distinct : distinct_) AggregateDistinctRows(*distinct);
  if (aggregate_->node.partial) return StreamOf(states_.Finish(), 1);

  std::vector<MorselTask> tasks;
  for (HeldRows& piece : DivideByKeys(states_.Finish(), aggregate_->key_types.size(), context_)) {
    tasks.push_back({.read = [aggregate = aggregate_, piece = std::move(piece), &context = context_](
                                 const BatchCallback& emit) { MergePiece(*aggregate, piece, context, emit); }});
  }
  return StreamOfTasks(std::move(tasks));
}

}  // namespace firesteel::core
