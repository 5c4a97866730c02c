#include "exec/aggregate/partitioned_groups.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "base/memory_reclaim.h"
#include "exec/slices.h"
#include "exec/spill/placers.h"

namespace firesteel::core {
namespace {

constexpr size_t kChunkRows = PartitionedGroups::kCount * kBatchRows / 2;
constexpr size_t kMostChunkBytes = size_t{16} << 20U;

/// Rows wait until they take as much memory as their partition's table, and at least this much.
constexpr int64_t kLeastWaitingBytes = int64_t{2} << 20U;

using Starts = std::array<uint32_t, PartitionedGroups::kCount + 1>;

Starts CountRows(std::span<const uint32_t> partitions) {
  Starts starts{};
  for (const uint32_t partition : partitions) ++starts[partition + 1];
  return starts;
}

bool SpreadsEvenly(const Placer& placer, const Batch& keys) {
  constexpr size_t kLeastShares = 8;
  BudgetVector<uint32_t> partitions(keys.size());
  placer.place(0, keys, partitions.data());
  return std::ranges::max(CountRows(partitions)) * kLeastShares <= keys.size();
}

}  // namespace

PartitionedGroups::PartitionedGroups(const BoundAggregate& aggregate, Placer placer, const QueryContext& context)
    : aggregate_(aggregate), placer_(std::move(placer)), context_(context) {}

std::optional<Placer> PartitionedGroups::ChoosePlacer(const Batch& sample) {
  std::vector<size_t> keys(sample.column_count());
  std::iota(keys.begin(), keys.end(), size_t{0});
  const auto others = std::ranges::stable_partition(
      keys, [&](size_t key) { return sample.column(key).type().physical() <= PhysicalType::kInt64; });
  for (auto end = std::max(others.begin(), keys.begin() + (keys.empty() ? 0 : 1));; ++end) {
    Placer placer = PlaceByHash({keys.begin(), end}, kCount);
    if (SpreadsEvenly(placer, sample)) return placer;
    if (end == keys.end()) return std::nullopt;
  }
}

Placer PartitionedGroups::PlaceByAllKeys(const BoundAggregate& aggregate) {
  std::vector<size_t> keys(aggregate.key_types.size());
  std::iota(keys.begin(), keys.end(), size_t{0});
  return PlaceByHash(std::move(keys), kCount);
}

void PartitionedGroups::Add(const GroupTable& table, size_t rank) {
  const ExportedGroups groups = table.Export();
  BudgetVector<uint32_t> partition_of(groups.keys.size());
  ForEachSlice(groups.keys, context_,
               [&](const Batch& keys, size_t first) { placer_.place(0, keys, &partition_of[first]); });
  std::vector<ExportedGroups> parts = PartitionGroups(aggregate_, groups, Selection(std::move(partition_of)), kCount);
  for (uint32_t number = 0; number < kCount; ++number) {
    const std::scoped_lock lock(partitions_[number].mutex);
    partitions_[number].waiting_groups.emplace(rank, std::move(parts[number]));
  }
}

std::unique_ptr<GroupTable> PartitionedGroups::Take(uint32_t partition) {
  const std::scoped_lock lock(partitions_[partition].mutex);
  CatchUp(partitions_[partition]);
  partitions_[partition].table_bytes = 0;
  return std::move(partitions_[partition].table);
}

void PartitionedGroups::Deliver(uint32_t number, const Batch& rows) {
  const int64_t before = NetBytesOfThisThread();
  std::vector<Vector> columns = rows.columns();
  for (Vector& column : columns) column = Concatenate(column.type(), {&column, 1});

  Partition& partition = partitions_[number];
  const std::scoped_lock lock(partition.mutex);
  partition.waiting_bytes += NetBytesOfThisThread() - before;
  partition.waiting_rows.emplace_back(std::move(columns), rows.size());
  if (partition.waiting_bytes > std::max(kLeastWaitingBytes, partition.table_bytes)) CatchUp(partition);
}

void PartitionedGroups::CatchUp(Partition& partition) const {
  const std::multimap<size_t, ExportedGroups> groups = std::exchange(partition.waiting_groups, {});
  const std::vector<Batch> rows = std::exchange(partition.waiting_rows, {});
  partition.waiting_bytes = 0;
  const int64_t before = NetBytesOfThisThread();
  if (partition.table == nullptr) partition.table = std::make_unique<GroupTable>(aggregate_);
  for (const auto& [rank, of_table] : groups) partition.table->Merge(of_table, context_);
  for (const Batch& batch : rows) {
    context_.ThrowIfCancelled();
    partition.table->Add(batch);
  }
  partition.table_bytes += NetBytesOfThisThread() - before;
}

// A chunk may double with the next batch, and is copied when it is dealt.
PartitionedGroups::Dealer::Dealer(PartitionedGroups& groups, const Room& room)
    : groups_(groups), most_chunk_bytes_(static_cast<int64_t>(std::min(kMostChunkBytes, room.piece_bytes() / 8))) {}

void PartitionedGroups::Dealer::Add(const Batch& inputs) {
  const int64_t before = NetBytesOfThisThread();
  const std::vector<Vector> columns = inputs.columns();
  for (size_t i = chunk_.size(); i < columns.size(); ++i) chunk_.emplace_back(columns[i].type());
  const size_t first = partitions_.size();
  partitions_.resize(first + inputs.size());
  for (size_t i = 0; i < columns.size(); ++i) chunk_[i].AppendVector(columns[i]);
  groups_.placer_.place(0, inputs, &partitions_[first]);
  chunk_bytes_ += NetBytesOfThisThread() - before;
  if (partitions_.size() + inputs.size() > kChunkRows || chunk_bytes_ > most_chunk_bytes_) Flush();
}

void PartitionedGroups::Dealer::Flush() {
  Starts next = CountRows(partitions_);
  std::partial_sum(next.begin(), next.end(), next.begin());
  const Starts starts = next;
  BudgetVector<uint32_t> places(partitions_.size());
  for (uint32_t row = 0; row < partitions_.size(); ++row) places[next[partitions_[row]]++] = row;
  const Selection order(std::move(places));

  std::vector<Vector> columns;
  for (const VectorBuilder& column : std::exchange(chunk_, {})) columns.push_back(column.Finish());
  const Batch rows(std::move(columns), order.size());
  for (uint32_t partition = 0; partition < kCount; ++partition) {
    const size_t count = starts[partition + 1] - starts[partition];
    if (count > 0) groups_.Deliver(partition, rows.Select(order.Slice(starts[partition], count)));
  }
  partitions_.clear();
  chunk_bytes_ = 0;
}

}  // namespace firesteel::core
