#include <algorithm>
#include <utility>

#include "base/threads.h"
#include "column/concatenate.h"
#include "exec/aggregate/group_table.h"
#include "exec/expressions.h"
#include "plan/row_source.h"

namespace firesteel::core {
namespace {

using GroupTables = std::vector<std::unique_ptr<GroupTable>>;

/// With fewer groups to move than this, dividing them among threads costs more than it saves.
constexpr size_t kGroupsForParallelMerge = size_t{1} << 16U;
constexpr size_t kPartitionsPerThread = 4;

class GroupingConsumer final : public Consumer {
 public:
  explicit GroupingConsumer(GroupTable& table) : table_(table) {}

  Flow Push(Batch batch) override {
    table_.Add(batch);
    return Flow::kMore;
  }

 private:
  GroupTable& table_;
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
    for (const size_t end = first + count; first < end; first += pieces.back().size()) {
      const size_t table = std::ranges::upper_bound(starts_, first) - starts_.begin() - 1;
      pieces.push_back(tables_[table]->Output(first - starts_[table], std::min(end, starts_[table + 1]) - first));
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
  GroupTables tables;
  const Sink sink{
      .new_consumer =
          [&] {
            return std::make_unique<GroupingConsumer>(*tables.emplace_back(std::make_unique<GroupTable>(*aggregate)));
          },
      .needs_runs = std::ranges::any_of(aggregate->functions, &AggregateBinding::order_sensitive)};
  executor.Run(
      executor.Start(node.input()).Then(Projection(aggregate->inputs, node.input()->output(), executor.settings())),
      sink);

  if (tables.empty()) tables.push_back(std::make_unique<GroupTable>(*aggregate));
  if (!aggregate->node.partial) tables = MergeTables(std::move(tables), *aggregate, executor.context());
  const auto rows = std::make_shared<const GroupedRows>(aggregate, std::move(tables));
  return Stream::Of(
      MakeRowSource(rows->size(), 1, [rows](uint64_t first, size_t count) { return rows->Rows(first, count); }));
}

const Operator kAggregate(KindOf<Aggregate>(), StartAggregate);

}  // namespace
}  // namespace firesteel::core
