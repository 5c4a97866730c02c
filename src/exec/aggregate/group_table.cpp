#include "exec/aggregate/group_table.h"

#include <algorithm>
#include <utility>

#include "column/concatenate.h"
#include "eval/binding.h"
#include "eval/step.h"
#include "exec/aggregate/clustering.h"
#include "exec/expressions.h"
#include "exec/slices.h"
#include "plan/expr_nodes.h"

namespace firesteel::core {
namespace {

std::span<const uint32_t> AsSpan(const Selection& rows) { return {rows.data(), rows.size()}; }

Vector AsVector(const Selection& numbers) {
  Buffer values = Buffer::Allocate<uint32_t>(numbers.size());
  std::ranges::copy(numbers, values.mutable_data<uint32_t>());
  return Vector::Flat(TypeId::kInt, numbers.size(), std::move(values));
}

Selection AsSelection(const Vector& numbers) { return {numbers.Flatten().value_buffer(), numbers.size()}; }

/// Adding zero turns -0.0 into 0.0, so a group's key does not depend on which of its rows came first.
ExprPtr WithoutNegativeZero(const ExprPtr& key, const Settings& settings) {
  if (!key->type().IsFloating()) return key;
  return MakeCall("+", {key, MakeLiteral(Value::FromFloating(key->type(), 0.0))}, settings);
}

/// For each partition, the rows whose entry in `partition_of` names it.
std::vector<Selection> SplitRows(const Selection& partition_of, size_t partitions) {
  std::vector<BudgetVector<uint32_t>> rows(partitions);
  for (uint32_t row = 0; row < partition_of.size(); ++row) rows[partition_of[row]].push_back(row);
  return {std::make_move_iterator(rows.begin()), std::make_move_iterator(rows.end())};
}

}  // namespace

BoundAggregate::BoundAggregate(const Aggregate& aggregate, const Settings& settings) : node(aggregate) {
  for (const NamedExpr& key : node.keys) {
    key_types.push_back(key.expr->type());
    inputs.push_back(WithoutNegativeZero(key.expr, settings));
  }
  for (const AggregateCall& call : node.aggregates) {
    functions.push_back(BindFunction<AggregateFunction>(call.function, call.arguments, call.mode, settings));
    for (const ExprPtr& operand : call.states != nullptr ? std::vector{call.states} : call.arguments) {
      inputs.push_back(Guarded(operand, call.filter));
    }
    if (call.filter != nullptr) inputs.push_back(call.filter);
  }
}

std::vector<ExportedGroups> PartitionGroups(const BoundAggregate& aggregate, const ExportedGroups& groups,
                                            const Selection& partition_of, size_t partitions) {
  const std::vector<Selection> members = SplitRows(partition_of, partitions);
  BudgetVector<uint32_t> places(groups.keys.size());
  std::vector<ExportedGroups> parts;
  for (const Selection& rows : members) {
    for (uint32_t place = 0; place < rows.size(); ++place) places[rows[place]] = place;
    parts.push_back({.keys = groups.keys.Select(rows)});
  }
  const Selection new_numbers(std::move(places));

  for (size_t i = 0; i < groups.calls.size(); ++i) {
    Batch call = groups.calls[i];
    std::vector<Selection> rows = members;
    if (aggregate.node.aggregates[i].distinct) {
      std::vector<Vector> columns = call.columns();
      const Selection owners = AsSelection(columns.front());
      rows = SplitRows(partition_of.Select(owners), partitions);
      columns.front() = AsVector(new_numbers.Select(owners));
      call = Batch(std::move(columns), call.size());
    }
    for (size_t partition = 0; partition < partitions; ++partition) {
      parts[partition].calls.push_back(call.Select(rows[partition]));
    }
  }
  return parts;
}

GroupTable::GroupTable(const BoundAggregate& aggregate) : aggregate_(aggregate), index_(aggregate.key_types) {
  for (size_t i = 0; i < aggregate.functions.size(); ++i) {
    CallState& state = calls_.emplace_back(aggregate.functions[i].new_accumulator());
    if (const AggregateCall& call = aggregate.node.aggregates[i]; call.distinct) {
      std::vector<DataType> types{TypeId::kInt};
      for (const ExprPtr& argument : call.arguments) types.push_back(argument->type());
      state.distinct_rows.emplace(types);
    }
  }
  // Without keys there is one group even if there are no rows.
  if (aggregate.key_types.empty()) AssignGroups({}, 1);
}

size_t GroupTable::HashedKeys() const {
  size_t keys = index_.HashedKeys();
  for (const CallState& call : calls_) keys += call.distinct_rows ? call.distinct_rows->HashedKeys() : 0;
  return keys;
}

Selection GroupTable::AssignGroups(std::span<const Vector> keys, size_t rows) {
  Buffer groups = Buffer::Allocate<uint32_t>(rows);
  const size_t old_size = size();
  index_.Insert(keys, rows, groups.mutable_data<uint32_t>());
  if (size() > old_size) {
    for (CallState& call : calls_) call.accumulator->Grow(size());
  }
  return {std::move(groups), rows};
}

void GroupTable::Add(const Batch& inputs) {
  std::vector<Vector> columns = inputs.columns();
  Selection all_groups = AssignGroups(std::span(columns).first(aggregate_.key_types.size()), inputs.size());
  auto next = columns.begin() + std::ssize(aggregate_.key_types);
  if (const std::optional<Selection> rows = ClusterRows(all_groups, size(), calls_.size())) {
    all_groups = all_groups.Select(*rows);
    for (Vector& operand : std::span(next, columns.end())) operand = operand.Select(*rows);
  }
  for (size_t i = 0; i < calls_.size(); ++i) {
    const AggregateCall& call = aggregate_.node.aggregates[i];
    const auto first = std::exchange(next, next + (call.states != nullptr ? 1 : std::ssize(call.arguments)));
    std::vector<Vector> operands(first, next);
    Selection groups = all_groups;
    if (call.filter != nullptr) {
      const Selection rows = TrueRows(*next++);
      if (rows.size() == 0) continue;
      groups = groups.Select(rows);
      for (Vector& operand : operands) operand = operand.Select(rows);
    }
    if (call.states != nullptr) {
      calls_[i].accumulator->Merge(AsSpan(groups), operands.front());
    } else {
      Update(calls_[i], groups, std::move(operands));
    }
  }
}

void GroupTable::Update(CallState& call, const Selection& groups, std::vector<Vector> arguments) const {
  Selection updated = groups;
  if (call.distinct_rows) {
    std::vector<Vector> columns{AsVector(groups)};
    columns.insert(columns.end(), arguments.begin(), arguments.end());
    BudgetVector<uint32_t> ids(groups.size());
    const Selection rows = call.distinct_rows->Insert(columns, groups.size(), ids.data());
    if (rows.size() == 0) return;
    updated = groups.Select(rows);
    for (Vector& argument : arguments) argument = argument.Select(rows);
  }
  if (aggregate_.key_types.empty()) {
    call.accumulator->UpdateOnlyGroup(AsSpan(updated), arguments);
  } else {
    call.accumulator->Update(AsSpan(updated), arguments);
  }
}

ExportedGroups GroupTable::Export() const {
  ExportedGroups groups{.keys = index_.Keys()};
  for (const CallState& call : calls_) {
    groups.calls.push_back(call.distinct_rows ? call.distinct_rows->Keys()
                                              : Batch({call.accumulator->States(0, size())}, size()));
  }
  return groups;
}

void GroupTable::Merge(const ExportedGroups& groups, const QueryContext& context) {
  BudgetVector<uint32_t> numbers(groups.keys.size());
  ForEachSlice(groups.keys, context, [&](const Batch& keys, size_t first) {
    std::ranges::copy(AssignGroups(keys.columns(), keys.size()), numbers.data() + first);
  });
  const Selection own_groups(std::move(numbers));

  for (size_t i = 0; i < calls_.size(); ++i) {
    ForEachSlice(groups.calls[i], context, [&](const Batch& slice, size_t first) {
      const std::vector<Vector> columns = slice.columns();
      if (calls_[i].distinct_rows) {
        Update(calls_[i], own_groups.Select(AsSelection(columns.front())), {columns.begin() + 1, columns.end()});
      } else {
        calls_[i].accumulator->Merge(AsSpan(own_groups).subspan(first, slice.size()), columns.front());
      }
    });
  }
}

Batch GroupTable::StateRows(size_t first, size_t count, DistinctStates distinct) const {
  std::vector<Vector> columns = index_.Keys().Slice(first, count).columns();
  for (size_t i = 0; i < calls_.size(); ++i) {
    if (calls_[i].distinct_rows && distinct == DistinctStates::kLeftOut) {
      const std::unique_ptr<Accumulator> empty = aggregate_.functions[i].new_accumulator();
      empty->Grow(count);
      columns.push_back(empty->States(0, count));
    } else {
      columns.push_back(calls_[i].accumulator->States(first, count));
    }
  }
  return {std::move(columns), count};
}

void GroupTable::MergeStateRows(const Batch& rows) {
  const std::vector<Vector> columns = rows.columns();
  const size_t key_count = aggregate_.key_types.size();
  const Selection groups = AssignGroups(std::span(columns).first(key_count), rows.size());
  for (size_t i = 0; i < calls_.size(); ++i) calls_[i].accumulator->Merge(AsSpan(groups), columns[key_count + i]);
}

Batch GroupTable::DistinctRows(size_t call) const {
  const std::optional<KeyIndex>& index = calls_[call].distinct_rows;
  if (!index || index->size() == 0) return {};
  const std::vector<Vector> seen = index->Keys().columns();
  std::vector<Vector> columns = index_.Keys().Select(AsSelection(seen.front())).columns();
  columns.insert(columns.end(), seen.begin() + 1, seen.end());
  return {std::move(columns), index->size()};
}

void GroupTable::AddDistinctRows(size_t call, const Batch& rows) {
  const std::vector<Vector> columns = rows.columns();
  const auto first_argument = columns.begin() + std::ssize(aggregate_.key_types);
  Update(calls_[call], AssignGroups({columns.begin(), first_argument}, rows.size()), {first_argument, columns.end()});
}

Vector GroupTable::AscendingKeys() const {
  if (!index_.is_ascending() || std::ranges::any_of(aggregate_.node.aggregates, &AggregateCall::distinct)) return {};
  return index_.Keys().column(0);
}

void GroupTable::MoveGroup(uint32_t group, GroupTable& earlier, uint32_t its_group) {
  for (size_t i = 0; i < calls_.size(); ++i) {
    earlier.calls_[i].accumulator->Merge({&its_group, 1}, calls_[i].accumulator->States(group, 1));
  }
  moved_groups_.push_back(group);
}

Batch GroupTable::Output(size_t first, size_t count) const {
  if (aggregate_.node.partial) return StateRows(first, count, DistinctStates::kIncluded);
  // A moved group's state is incomplete, so its result might be an overflow that the whole does not have.
  std::vector<Batch> runs;
  const size_t end = first + count;
  for (auto moved = std::ranges::lower_bound(moved_groups_, first); first < end; ++first) {
    const size_t run_end = moved != moved_groups_.end() && *moved < end ? *moved++ : end;
    if (run_end > first) runs.push_back(Results(first, run_end - first));
    first = run_end;
  }
  return runs.size() == 1 ? runs.front() : ConcatenateBatches(SchemaOf(aggregate_.node.Output({})), runs);
}

void GroupTable::EmitOutput(const BatchCallback& emit) const {
  for (size_t first = 0; first < size(); first += kBatchRows) {
    if (emit(Output(first, std::min(kBatchRows, size() - first))) == Flow::kEnough) return;
  }
}

Batch GroupTable::Results(size_t first, size_t count) const {
  std::vector<Vector> columns = index_.Keys().Slice(first, count).columns();
  for (const CallState& call : calls_) columns.push_back(call.accumulator->Results(first, count));
  return {std::move(columns), count};
}

}  // namespace firesteel::core
