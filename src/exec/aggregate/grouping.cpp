#include "exec/aggregate/grouping.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/memory_reclaim.h"
#include "base/threads.h"
#include "column/concatenate.h"
#include "exec/aggregate/ascending_merge.h"
#include "exec/morsel_tasks.h"
#include "plan/row_source.h"

namespace firesteel::core {
namespace {

using GroupTables = std::vector<std::unique_ptr<GroupTable>>;

// A thread deals its rows once it has hashed this many keys, unless each has had more rows than this.
constexpr size_t kCachedKeys = size_t{1} << 17U;
constexpr size_t kRowsForEachKey = 6;

/// Ascending keys are never looked up again, so rather than double a table beyond this, a thread starts another.
constexpr size_t kMostAscendingGroups = size_t{1} << 18U;

/// With fewer groups to move than this, dividing them among threads costs more than it saves.
constexpr size_t kGroupsForParallelMerge = size_t{1} << 16U;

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

Stream StreamOfTables(std::shared_ptr<const BoundAggregate> aggregate, GroupTables tables) {
  const auto rows = std::make_shared<const GroupedRows>(std::move(aggregate), std::move(tables));
  return Stream::Of(
      MakeRowSource(rows->size(), 1, [rows](uint64_t first, size_t count) { return rows->Rows(first, count); }));
}

/// Leaves tables in which no key appears twice, unless that is better done in partitions.
bool MergeTables(GroupTables& tables, const QueryContext& context) {
  if (MergeAscendingTables(tables)) return true;
  size_t moved_groups = 0;
  for (size_t i = 1; i < tables.size(); ++i) moved_groups += tables[i]->size();
  // Partitioning moves the first table's groups too, which two threads cannot make up for.
  if (moved_groups >= kGroupsForParallelMerge && context.threads() > 2) return false;
  for (size_t i = 1; i < tables.size(); ++i)
    tables.front()->Merge(std::exchange(tables[i], nullptr)->Export(), context);
  tables.resize(1);
  return true;
}

}  // namespace

GroupTables Grouping::ThreadTable::TakeTables() {
  full.push_back(std::move(groups));
  return std::exchange(full, {});
}

void Grouping::ThreadTable::EndDealing() {
  if (dealer) dealer->Flush();
  dealer.reset();
}

bool Grouping::ThreadTable::IsFull() const {
  const Vector keys = groups->size() >= kMostAscendingGroups ? groups->AscendingKeys() : Vector();
  if (!keys.exists() || full.empty()) return keys.exists();
  const Vector earlier = full.back()->AscendingKeys();
  return earlier.GetValue(earlier.size() - 1).AsInt64() <= keys.GetValue(0).AsInt64();
}

Grouping::Grouping(std::shared_ptr<const BoundAggregate> aggregate, const QueryContext& context)
    : aggregate_(std::move(aggregate)),
      context_(context),
      room_(context),
      order_matters_(std::ranges::any_of(aggregate_->functions, &AggregateBinding::order_sensitive)),
      can_be_divided_(!aggregate_->key_types.empty() ||
                      std::ranges::any_of(aggregate_->node.aggregates, &AggregateCall::distinct)),
      on_disk_(aggregate_, context) {}

Sink Grouping::AsSink() {
  const auto new_consumer = [this] {
    ThreadTable& table = tables_.emplace_back(std::make_unique<GroupTable>(*aggregate_), tables_.size());
    table.may_deal = !order_matters_;
    return std::make_unique<CallbackConsumer>([this, &table](const Batch& batch) {
      Add(table, batch);
      return Flow::kMore;
    });
  };
  return {.new_consumer = new_consumer, .needs_runs = order_matters_};
}

void Grouping::Add(ThreadTable& table, const Batch& batch) {
  const int64_t before = NetBytesOfThisThread();
  if (table.dealer) {
    table.dealer->Add(batch);
  } else {
    AddToOwnTable(table, batch);
  }
  const int64_t growth = NetBytesOfThisThread() - before;
  if (growth == 0) return;
  table.bytes += growth;
  const int64_t all_bytes = all_bytes_ += growth;
  if (growth < 0 || !can_be_divided_) return;
  // A table grows by doubling while the old one is still there, so it needs twice its size again.
  if (has_spilled_ ? table.dealer || std::cmp_greater(3 * table.bytes, room_.piece_bytes())
                   : !room_.Allows({.bytes = static_cast<size_t>(std::max<int64_t>(0, 2 * all_bytes))})) {
    has_spilled_ = true;
    Spill(table);
  }
}

void Grouping::AddToOwnTable(ThreadTable& table, const Batch& batch) {
  if (table.IsFull()) table.full.push_back(std::exchange(table.groups, std::make_unique<GroupTable>(*aggregate_)));
  table.groups->Add(batch);
  table.rows += batch.size();
  const size_t keys = table.groups->HashedKeys();
  if (table.may_deal && keys > kCachedKeys && keys * kRowsForEachKey > table.rows) StartDealing(table);
}

void Grouping::StartDealing(ThreadTable& table) {
  table.may_deal = false;
  if (has_spilled_) return;
  {
    const std::scoped_lock lock(choosing_placer_);
    if (partitions_ == nullptr) {
      const Batch keys = table.groups->Keys();
      std::optional<Placer> placer = PartitionedGroups::ChoosePlacer(keys.Slice(0, std::min(keys.size(), kBatchRows)));
      if (!placer) return;
      partitions_ = std::make_shared<PartitionedGroups>(*aggregate_, *std::move(placer), context_);
    }
  }
  partitions_->Add(*std::exchange(table.groups, std::make_unique<GroupTable>(*aggregate_)), table.rank);
  table.dealer.emplace(*partitions_, room_);
}

void Grouping::Spill(ThreadTable& table) {
  for (std::unique_ptr<GroupTable>& groups : table.TakeTables())
    on_disk_.Add(*std::exchange(groups, nullptr), table.rank);
  table.groups = std::make_unique<GroupTable>(*aggregate_);
  table.bytes = 0;
  if (!table.dealer) return;
  table.EndDealing();
  for (uint32_t partition = 0; partition < PartitionedGroups::kCount; ++partition) {
    on_disk_.Add(*partitions_->Take(partition), table.rank);
  }
}

Stream Grouping::Finish() {
  if (has_spilled_) {
    ParallelFor(context_.threads(), tables_.size(), [&](size_t index) { Spill(tables_[index]); });
    return on_disk_.Finish();
  }
  GroupTables tables;
  for (ThreadTable& table : tables_) std::ranges::move(table.TakeTables(), std::back_inserter(tables));
  if (tables.empty()) tables.push_back(std::make_unique<GroupTable>(*aggregate_));
  if (partitions_ == nullptr && (aggregate_->node.partial || MergeTables(tables, context_))) {
    return StreamOfTables(aggregate_, std::move(tables));
  }
  if (partitions_ == nullptr) {
    partitions_ =
        std::make_shared<PartitionedGroups>(*aggregate_, PartitionedGroups::PlaceByAllKeys(*aggregate_), context_);
  }
  ParallelFor(context_.threads(), tables.size(), [&](size_t rank) {
    partitions_->Add(*std::exchange(tables[rank], nullptr), rank);
    if (rank < tables_.size()) tables_[rank].EndDealing();
  });
  return StreamOfPartitions();
}

Stream Grouping::StreamOfPartitions() const {
  std::vector<MorselTask> tasks;
  for (uint32_t partition = 0; partition < PartitionedGroups::kCount; ++partition) {
    // The partitions refer to the aggregate.
    tasks.push_back({.read = [aggregate = aggregate_, groups = partitions_, partition](const BatchCallback& emit) {
      groups->Take(partition)->EmitOutput(emit);
    }});
  }
  return StreamOfTasks(std::move(tasks));
}

}  // namespace firesteel::core
