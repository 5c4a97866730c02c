#include <algorithm>
#include <atomic>
#include <deque>
#include <utility>

#include "base/memory_reclaim.h"
#include "base/threads.h"
#include "column/concatenate.h"
#include "exec/aggregate/ascending_merge.h"
#include "exec/aggregate/spilled_groups.h"
#include "exec/expressions.h"
#include "exec/morsel_tasks.h"
#include "plan/row_source.h"

namespace firesteel::core {
namespace {

using GroupTables = std::vector<std::unique_ptr<GroupTable>>;

/// With fewer groups to move than this, dividing them among threads costs more than it saves.
constexpr size_t kGroupsForParallelMerge = size_t{1} << 16U;
constexpr size_t kPartitionsPerThread = 4;

/// The tables of all threads, which go to disk when together they outgrow the room.
class Grouping {
 public:
  Grouping(std::shared_ptr<const BoundAggregate> aggregate, const QueryContext& context)
      : aggregate_(std::move(aggregate)),
        context_(context),
        room_(context),
        can_be_divided_(!aggregate_->key_types.empty() ||
                        std::ranges::any_of(aggregate_->node.aggregates, &AggregateCall::distinct)),
        on_disk_(aggregate_, context) {}

  std::unique_ptr<Consumer> NewConsumer() {
    ThreadTable& table = tables_.emplace_back(std::make_unique<GroupTable>(*aggregate_), tables_.size());
    return std::make_unique<CallbackConsumer>([this, &table](const Batch& batch) {
      Add(table, batch);
      return Flow::kMore;
    });
  }

  bool has_spilled() const { return has_spilled_; }

  /// If it has not spilled. There is at least one.
  GroupTables TakeTables() {
    GroupTables tables;
    for (ThreadTable& table : tables_) tables.push_back(std::move(table.groups));
    if (tables.empty()) tables.push_back(std::make_unique<GroupTable>(*aggregate_));
    return tables;
  }

  Stream FinishOnDisk() {
    ParallelFor(context_.threads(), tables_.size(), [&](size_t index) { Spill(tables_[index]); });
    return on_disk_.Finish();
  }

 private:
  struct ThreadTable {
    std::unique_ptr<GroupTable> groups;
    size_t rank = 0;
    int64_t bytes = 0;
  };

  void Add(ThreadTable& table, const Batch& batch) {
    const int64_t before = NetBytesOfThisThread();
    table.groups->Add(batch);
    const int64_t growth = NetBytesOfThisThread() - before;
    if (growth == 0) return;
    table.bytes += growth;
    const int64_t all_bytes = all_bytes_ += growth;
    if (growth < 0 || !can_be_divided_) return;
    // A table grows by doubling while the old one is still there, so it needs twice its size again.
    if (has_spilled_ ? std::cmp_greater(3 * table.bytes, room_.piece_bytes())
                     : !room_.Allows({.bytes = static_cast<size_t>(std::max<int64_t>(0, 2 * all_bytes))})) {
      has_spilled_ = true;
      Spill(table);
    }
  }

  void Spill(ThreadTable& table) {
    on_disk_.Add(*table.groups, table.rank);
    table.groups = std::make_unique<GroupTable>(*aggregate_);
    table.bytes = 0;
  }

  std::shared_ptr<const BoundAggregate> aggregate_;
  const QueryContext& context_;
  Room room_;
  bool can_be_divided_;  ///< The states of a single group gain nothing by spilling.
  std::deque<ThreadTable> tables_;
  std::atomic<int64_t> all_bytes_ = 0;
  std::atomic<bool> has_spilled_ = false;
  SpilledGroups on_disk_;
};

GroupTables MergeIntoFirst(GroupTables tables, const QueryContext& context) {
  for (size_t i = 1; i < tables.size(); ++i)
    tables.front()->Merge(std::exchange(tables[i], nullptr)->Export(), context);
  tables.resize(1);
  return tables;
}

GroupTables MergeByPartition(GroupTables tables, const BoundAggregate& aggregate, const QueryContext& context) {
  const size_t partitions = kPartitionsPerThread * context.threads();
  std::vector<std::vector<ExportedGroups>> parts(tables.size());
  ParallelFor(context.threads(), tables.size(), [&](size_t i) {
    parts[i] = PartitionGroups(aggregate, std::exchange(tables[i], nullptr)->Export(), partitions);
  });
  GroupTables merged(partitions);
  ParallelFor(context.threads(), partitions, [&](size_t partition) {
    merged[partition] = std::make_unique<GroupTable>(aggregate);
    for (const std::vector<ExportedGroups>& of_table : parts) merged[partition]->Merge(of_table[partition], context);
  });
  return merged;
}

/// Tables in which no key appears twice.
GroupTables MergeTables(GroupTables tables, const BoundAggregate& aggregate, const QueryContext& context) {
  if (MergeAscendingTables(tables)) return tables;
  size_t moved_groups = 0;
  for (size_t i = 1; i < tables.size(); ++i) moved_groups += tables[i]->size();
  // Partitioning moves the first table's groups too, which two threads cannot make up for.
  if (moved_groups < kGroupsForParallelMerge || context.threads() <= 2)
    return MergeIntoFirst(std::move(tables), context);
  return MergeByPartition(std::move(tables), aggregate, context);
}

/// The finished groups, numbered through all tables.
class GroupedRows {
 public:
  GroupedRows(std::shared_ptr<const BoundAggregate> aggregate, GroupTables tables)
      : aggregate_(std::move(aggregate)), tables_(std::move(tables)) {
    for (const std::unique_ptr<GroupTable>& table : tables_) starts_.push_back(starts_.back() + table->size());
  }

  size_t size() const { return starts_.back(); }

  Batch Rows(size_t first, size_t count) const {
    std::vector<Batch> pieces;
    for (const size_t end = first + count; first < end;) {
      const size_t table = std::ranges::upper_bound(starts_, first) - starts_.begin() - 1;
      const size_t taken = std::min(end, starts_[table + 1]) - first;
      pieces.push_back(tables_[table]->Output(first - starts_[table], taken));
      first += taken;
    }
    if (pieces.size() == 1) return std::move(pieces.front());
    return ConcatenateBatches(SchemaOf(aggregate_->node.Output({})), pieces);
  }

 private:
  std::shared_ptr<const BoundAggregate> aggregate_;
  GroupTables tables_;
  std::vector<size_t> starts_{0};
};

Stream StartAggregate(const Plan& node, Executor& executor) {
  const auto aggregate = std::make_shared<const BoundAggregate>(*node.As<Aggregate>(), executor.settings());
  Stream input =
      executor.Start(node.input()).Then(Projection(aggregate->inputs, node.input()->output(), executor.settings()));
  Grouping grouping(aggregate, executor.context());
  executor.Run(std::move(input),
               {.new_consumer = [&grouping] { return grouping.NewConsumer(); },
                .needs_runs = std::ranges::any_of(aggregate->functions, &AggregateBinding::order_sensitive)});
  if (grouping.has_spilled()) return grouping.FinishOnDisk();

  GroupTables tables = grouping.TakeTables();
  if (!aggregate->node.partial) tables = MergeTables(std::move(tables), *aggregate, executor.context());
  const auto rows = std::make_shared<const GroupedRows>(aggregate, std::move(tables));
  return Stream::Of(
      MakeRowSource(rows->size(), 1, [rows](uint64_t first, size_t count) { return rows->Rows(first, count); }));
}

const Operator kAggregate(KindOf<Aggregate>(), StartAggregate);

}  // namespace
}  // namespace firesteel::core
