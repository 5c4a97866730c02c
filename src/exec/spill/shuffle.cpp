#include "exec/spill/shuffle.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/memory_reclaim.h"
#include "base/threads.h"
#include "column/vector_builder.h"

namespace firesteel::core {
namespace {

/// Rows are dealt a chunk at a time: enough that each partition's share is a useful batch, within these limits.
constexpr size_t kLeastChunkRows = 16 * kBatchRows;
constexpr size_t kMostChunkRows = 512 * kBatchRows;
constexpr size_t kMostBlockRows = 8 * kBatchRows;

size_t ChunkRows(const Placer& placer) {
  return std::clamp(placer.count * kBatchRows, kLeastChunkRows, kMostChunkRows);
}

/// One thread's part of a shuffle.
class Shuffler final : public Consumer {
 public:
  /// Its rows come after those of shufflers with a lower `rank`.
  Shuffler(const Schema& schema, const Placer& placer, const Room& room, size_t rank, RowStore& store)
      : schema_(schema), placer_(placer), room_(room), rank_(rank), store_(store) {}

  void Add(size_t index, const Batch& block) {
    const int64_t before = NetBytesOfThisThread();
    if (partitions_.empty()) {
      for (const Field& field : schema_) chunk_.emplace_back(field.type);
    }
    partitions_.resize(partitions_.size() + block.size());
    placer_.place(index, block, &partitions_[partitions_.size() - block.size()]);
    for (size_t column = 0; column < chunk_.size(); ++column) chunk_[column].AppendVector(block.column(column));
    chunk_bytes_ += NetBytesOfThisThread() - before;
    // A chunk may double with the next block, and is copied when it is dealt.
    if (partitions_.size() >= ChunkRows(placer_) || std::cmp_greater(3 * chunk_bytes_, room_.piece_bytes())) Deal();
  }

  Flow Push(Batch batch) override {
    Add(0, batch);
    return Flow::kMore;
  }

  void Finish() override {
    if (!partitions_.empty()) Deal();
  }

 private:
  /// A counting sort, so that rows keep their order within each partition.
  void Deal() {
    BudgetVector<uint32_t> next(size_t{placer_.count} + 1, 0);
    for (const uint32_t partition : partitions_) ++next[partition + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    BudgetVector<uint32_t> places(partitions_.size());
    for (uint32_t row = 0; row < partitions_.size(); ++row) places[next[partitions_[row]]++] = row;
    const Selection order(std::move(places));

    std::vector<Vector> columns;
    for (const VectorBuilder& column : std::exchange(chunk_, {})) columns.push_back(column.Finish());
    const Batch rows(std::move(columns), order.size());
    size_t first = 0;
    for (uint32_t partition = 0; partition < placer_.count; ++partition) {
      while (first < next[partition]) {
        Batch block = rows.Select(order.Slice(first, std::min(kMostBlockRows, next[partition] - first)));
        block.set_position({.partition = partition, .morsel = rank_});
        store_.Add(block);
        first += block.size();
      }
    }
    partitions_.clear();
    chunk_bytes_ = 0;
  }

  const Schema& schema_;
  const Placer& placer_;
  const Room& room_;
  size_t rank_;
  RowStore& store_;

  std::vector<VectorBuilder> chunk_;
  BudgetVector<uint32_t> partitions_;  ///< Of the chunk's rows.
  int64_t chunk_bytes_ = 0;
};

}  // namespace

HeldRows Shuffle(HeldRows rows, size_t column_count, const Placer& placer, const QueryContext& context) {
  const Schema schema(rows.schema().data(), rows.schema().data() + column_count);
  const Room room(context);
  RowStore store(schema, context);
  if (!rows.in_memory()) store.SpillBeside(rows);

  const size_t row_bytes = rows.size().WorkingBytes() / std::max<size_t>(1, rows.size().rows);
  rows.MoveToOnePartition();
  std::vector<HeldRows> runs = std::move(rows).Cut(row_bytes * ChunkRows(placer));
  std::vector<size_t> first_blocks{0};
  for (const HeldRows& run : runs) first_blocks.push_back(first_blocks.back() + run.block_count());

  ParallelFor(context.threads(), runs.size(), [&](size_t rank) {
    const HeldRows run = std::move(runs[rank]);
    Shuffler shuffler(schema, placer, room, rank, store);
    for (size_t block = 0; block < run.block_count(); ++block) {
      context.ThrowIfCancelled();
      shuffler.Add(first_blocks[rank] + block, run.Read(block));
    }
    shuffler.Finish();
  });
  return store.Finish();
}

HeldRows ShuffleToDisk(Stream stream, const Schema& schema, const Placer& placer, Executor& executor) {
  const Room room(executor.context());
  RowStore store(schema, executor.context());
  store.Spill();
  size_t rank = 0;
  executor.Run(std::move(stream),
               {.new_consumer = [&] { return std::make_unique<Shuffler>(schema, placer, room, rank++, store); }});
  return store.Finish();
}

}  // namespace firesteel::core
