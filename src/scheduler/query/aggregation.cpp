#include "scheduler/query/aggregation.h"

#include <algorithm>
#include <utility>

#include "eval/binding.h"
#include "exec/expressions.h"
#include "optimizer/partial_aggregates.h"
#include "plan/expr_nodes.h"
#include "scheduler/query/exchanges.h"

namespace firesteel::core {
namespace {

/// Makes `aggregate` read its keys from another, which it gives.
Aggregate MoveKeysBelow(Aggregate& aggregate) {
  Aggregate below{.keys = aggregate.keys, .partial = true};
  for (NamedExpr& key : aggregate.keys) key = PassThrough(key.column);
  return below;
}

/// Makes the operands of a DISTINCT call keys of the aggregate below it.
void MoveOperandsBelow(AggregateCall& call, Aggregate& below) {
  const auto key_for = [&](const ExprPtr& operand) {
    const auto found = std::ranges::find_if(below.keys, [&](const NamedExpr& key) { return *key.expr == *operand; });
    return MakeColumnRef(found != below.keys.end() ? found->column
                                                   : below.keys.emplace_back(NameExpr("operand", operand)).column);
  };
  for (ExprPtr& argument : call.arguments) {
    if (argument->foldable()) continue;
    // An argument may fail on the rows that the filter rejects.
    const ExprPtr null = MakeLiteral(Value::Null(argument->type()));
    argument =
        key_for(call.filter == nullptr ? argument
                                       : MakeExpr(CaseWhen{}, {call.filter, argument, null}, argument->type(), true));
  }
  if (call.filter != nullptr) call.filter = key_for(call.filter);
  if (below.keys.empty()) key_for(MakeLiteral(Value::Boolean(true)));  // Without a key, no rows would give one.
}

void MoveCallsBelow(Aggregate& aggregate, Aggregate& below, const Plan& input, const Settings& settings) {
  Aggregate merging{.aggregates = aggregate.aggregates};
  std::erase_if(merging.aggregates, [](const AggregateCall& call) { return call.distinct; });
  below.aggregates = Split(merging, {}, input, settings).aggregates;
  auto next = merging.aggregates.begin();
  for (AggregateCall& call : aggregate.aggregates) {
    if (call.distinct) {
      MoveOperandsBelow(call, below);
    } else {
      call = *next++;
    }
  }
}

/// Whether all calls are DISTINCT over the same rows.
bool HasOneDistinctSet(const Aggregate& aggregate) {
  return !aggregate.aggregates.empty() && std::ranges::all_of(aggregate.aggregates, [&](const AggregateCall& call) {
    return call.distinct && call.filter == nullptr &&
           std::ranges::equal(call.arguments, aggregate.aggregates.front().arguments, ExprEqual());
  });
}

/// Grouping by the arguments of a DISTINCT call would change the order of the rows.
bool NeedsAllRows(const Aggregate& aggregate, const Settings& settings) {
  return std::ranges::any_of(aggregate.aggregates, &AggregateCall::distinct) &&
         std::ranges::any_of(aggregate.aggregates, [&](const AggregateCall& call) {
           return BindFunction<AggregateFunction>(call.function, call.arguments, call.mode, settings).order_sensitive;
         });
}

/// A task merges its partitions a few at a time, so that each table of groups fits a core's cache.
DividedRows MergeStates(DividedRows states, Aggregate aggregate, Divider& divider) {
  constexpr uint64_t kRunBytes = uint64_t{1} << 20U;
  const std::vector<ExprPtr> keys = ExprsOf(aggregate.keys);
  if (keys.empty()) return Gather(std::move(states), divider).ThenMake(std::move(aggregate));

  const StageOutput stored = ShuffleByHash(std::move(states), keys, divider);
  const std::span<const uint64_t> bytes = stored.sizes.partition_bytes;
  const std::vector<IndexRange> tasks = divider.sizing().TaskRanges(bytes);
  std::vector<IndexRange> runs;
  std::vector<uint32_t> task_of_run;
  for (uint32_t task = 0; task < tasks.size(); ++task) {
    const auto [first, end] = tasks[task];
    for (const IndexRange& run : MergeUpTo(kRunBytes, bytes.subspan(first, end - first))) {
      runs.push_back({first + run.begin, first + run.end});
      task_of_run.push_back(task);
    }
  }

  DividedRows groups = ReadPartitions(stored, runs, divider).ThenMake(std::move(aggregate));
  for (size_t run = 0; run < runs.size(); ++run) groups.pieces[run].partition = task_of_run[run];
  groups.partitions = static_cast<uint32_t>(tasks.size());
  groups = InWholePartitions(std::move(groups), divider);
  groups.clustering.ranges = tasks;
  groups.clustering.AddColumns(keys);
  ChoosePartitions(groups, stored.sizes.bytes, divider);
  return groups;
}

DividedRows DivideAggregate(const Plan& node, const ColumnFilters& filters, Divider& divider) {
  return Aggregated(divider.DivideInput(node, filters), *node.As<Aggregate>(), divider);
}

const DivisionRule kAggregate(KindOf<Aggregate>(), DivideAggregate);

}  // namespace

DividedRows Aggregated(DividedRows rows, Aggregate aggregate, Divider& divider) {
  if (aggregate.partial) return std::move(rows).ThenMake(std::move(aggregate));

  const std::vector<ExprPtr> keys = ExprsOf(aggregate.keys);
  if (divider.IsOnePiece(rows) || rows.clustering.Groups(keys) || NeedsAllRows(aggregate, divider.settings())) {
    return GroupBy(std::move(rows), keys, divider).ThenMake(std::move(aggregate));
  }

  const bool has_one_distinct_set = HasOneDistinctSet(aggregate);
  Aggregate below = MoveKeysBelow(aggregate);
  MoveCallsBelow(aggregate, below, *rows.plan, divider.settings());
  if (has_one_distinct_set) {  // Then even the values of one group are divided among tasks.
    below.partial = false;
    for (AggregateCall& call : aggregate.aggregates) call.distinct = false;
    return Aggregated(Aggregated(std::move(rows), std::move(below), divider), std::move(aggregate), divider);
  }
  return MergeStates(std::move(rows).ThenMake(std::move(below)), std::move(aggregate), divider);
}

}  // namespace firesteel::core
