// coalesce(), sortWithinPartitions() and tail().
#include <algorithm>
#include <deque>
#include <utility>

#include "base/threads.h"
#include "column/concatenate.h"
#include "exec/ordered_sinks.h"
#include "exec/partitions.h"
#include "exec/sort_input.h"
#include "plan/memory_table.h"
#include "plan/partition_nodes.h"

namespace firesteel::core {
namespace {

/// As in Spark, new partition i starts with old partition i * before / after.
uint32_t MergedPartition(uint32_t partition, uint32_t before, uint32_t after) {
  return static_cast<uint32_t>((((uint64_t{partition} + 1) * after) - 1) / before);
}

class MergedSource final : public Source {
 public:
  MergedSource(std::shared_ptr<Source> source, uint32_t count) : source_(std::move(source)), count_(count) {}

  size_t MorselCount() const override { return source_->MorselCount(); }
  std::unique_ptr<MorselReader> NewReader() override { return source_->NewReader(); }
  uint32_t PartitionCount() const override { return count_; }
  uint32_t PartitionOf(size_t morsel) const override {
    return MergedPartition(source_->PartitionOf(morsel), source_->PartitionCount(), count_);
  }

 private:
  std::shared_ptr<Source> source_;
  uint32_t count_;
};

bool SeesPartitions(const Transform& transform) { return transform.dealing == Dealing::kPartitions; }

Stream StartMerge(const Plan& node, Executor& executor) {
  Stream stream = executor.Start(node.input());
  const uint32_t before = PartitionCount(stream);
  const uint32_t after = node.As<MergePartitions>()->count;
  if (before <= after) return stream;

  // Renumbering the source holds no rows, but would show in a rand() that lies between it and here.
  Branch& first = stream.branches.front();
  if (stream.branches.size() == 1 && std::ranges::none_of(first.transforms, SeesPartitions)) {
    first.source = std::make_shared<MergedSource>(first.source, after);
    return stream;
  }
  std::vector<Batch> batches = executor.Collect(std::move(stream));
  for (Batch& batch : batches) {
    batch.set_position({.partition = MergedPartition(batch.position().partition, before, after)});
  }
  return Stream::Of(MakePartitionedSource(std::move(batches), after));
}

/// Leaves out the empty ones.
std::vector<std::vector<Batch>> GroupByPartition(std::vector<Batch> batches) {
  std::vector<std::vector<Batch>> partitions;
  for (Batch& batch : batches) {
    if (partitions.empty() || partitions.back().front().position().partition != batch.position().partition) {
      partitions.emplace_back();
    }
    partitions.back().push_back(std::move(batch));
  }
  return partitions;
}

Stream StartSortPartitions(const Plan& node, Executor& executor) {
  SortInput input(node.input());
  const SortColumns keys = input.Require(node.As<SortPartitions>()->keys);
  const Schema schema = SchemaOf(input.ExtendedPlan()->output());
  Stream stream = executor.Start(input.ExtendedPlan());
  const uint32_t count = PartitionCount(stream);
  std::vector<std::vector<Batch>> partitions = GroupByPartition(executor.Collect(std::move(stream)));

  const QueryContext& context = executor.context();
  const size_t threads_each = std::max<size_t>(1, context.threads() / std::max<size_t>(1, partitions.size()));
  ParallelFor(context.threads(), partitions.size(), [&](size_t index) {
    context.ThrowIfCancelled();
    std::vector<Batch>& batches = partitions[index];
    const uint32_t partition = batches.front().position().partition;
    const Batch rows = ConcatenateBatches(schema, std::exchange(batches, {}));
    CheckSortableRows(rows.size());
    const Selection order = keys.Sort(rows.columns(), rows.size(), threads_each, context);
    AppendToPartition(FirstColumns(rows, node.output().size()), order, partition, batches);
  });

  std::vector<Batch> sorted;
  for (std::vector<Batch>& batches : partitions) std::ranges::move(batches, std::back_inserter(sorted));
  return Stream::Of(MakePartitionedSource(std::move(sorted), count));
}

Stream StartTail(const Plan& node, Executor& executor) {
  const auto wanted = static_cast<size_t>(node.As<Tail>()->count);
  if (wanted == 0) return Stream::Of(MakeBatchSource({}));
  std::deque<Batch> latest;
  size_t held = 0;
  executor.RunInOrder(executor.Start(node.input()), [&](const Batch& batch) {
    const size_t taken = std::min(wanted, batch.size());
    latest.push_back(Compact(batch.Slice(batch.size() - taken, taken)));
    for (held += taken; held - latest.front().size() >= wanted; latest.pop_front()) held -= latest.front().size();
    return Flow::kMore;
  });
  if (held > wanted) latest.front() = latest.front().Slice(held - wanted, latest.front().size() - (held - wanted));
  return Stream::Of(MakeBatchSource({latest.begin(), latest.end()}));
}

const Operator kMerge(KindOf<MergePartitions>(), StartMerge);
const Operator kSortPartitions(KindOf<SortPartitions>(), StartSortPartitions);
const Operator kTail(KindOf<Tail>(), StartTail);

}  // namespace
}  // namespace firesteel::core
