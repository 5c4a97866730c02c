// coalesce() and tail().
#include <algorithm>
#include <deque>
#include <utility>

#include "exec/ordered_sinks.h"
#include "exec/partitions.h"
#include "exec/spill/held_rows.h"
#include "exec/user_partitions.h"
#include "plan/memory_table.h"
#include "plan/partition_nodes.h"

namespace firesteel::core {
namespace {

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
  HeldRows rows = HoldRows(std::move(stream), SchemaOf(node.output()), executor);
  for (size_t block = 0; block < rows.block_count(); ++block) {
    rows.MoveToPartition(block, MergedPartition(rows.PartitionOf(block), before, after));
  }
  return StreamOf(std::move(rows), after);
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
const Operator kTail(KindOf<Tail>(), StartTail);

}  // namespace
}  // namespace firesteel::core
