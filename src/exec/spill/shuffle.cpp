#include "exec/spill/shuffle.h"

#include <algorithm>
#include <cmath>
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
constexpr size_t kLeastBlockRows = 512;
constexpr size_t kMostBlockRows = 8 * kBatchRows;

/// Smaller blocks on disk would be slow to read, and the list of them would itself outgrow the memory.
constexpr size_t kLeastBlockBytes = size_t{16} << 10U;
constexpr size_t kLeastFanOut = 16;

/// A chunk may double with the next block, and is copied when it is dealt.
constexpr size_t kChunksPerPiece = 3;
constexpr size_t kChunksPerRun = 16;

/// One pass of a shuffle. If a chunk is too small to give each partition a useful block, a first pass deals to bundles
/// of `stride` partitions and adds a column with each row's partition, and a second pass divides each bundle.
struct Pass {
  Pass(Schema columns, const Placer& by, const Room& room, bool may_bundle)
      : schema(std::move(columns)), placer(by), chunk_bytes(room.piece_bytes() / kChunksPerPiece) {
    const size_t fan_out = std::clamp(chunk_bytes / kLeastBlockBytes, kLeastFanOut, kMostChunkRows / kLeastBlockRows);
    if (may_bundle && placer.count > fan_out) stride = static_cast<uint32_t>(std::sqrt(placer.count));
  }

  uint32_t bundle_count() const { return (placer.count + stride - 1) / stride; }
  size_t chunk_rows() const { return std::clamp(bundle_count() * kBatchRows, kLeastChunkRows, kMostChunkRows); }

  Schema Output() const {
    Schema output = schema;
    if (stride > 1) output.push_back({.type = TypeId::kInt});
    return output;
  }

  Schema schema;
  const Placer& placer;
  size_t chunk_bytes;
  uint32_t stride = 1;
};

/// One thread's part of a pass.
class Shuffler final : public Consumer {
 public:
  Shuffler(Pass pass, TakeBlock take) : pass_(std::move(pass)), take_(std::move(take)) {}

  void Add(size_t index, const Batch& block) {
    const int64_t before = NetBytesOfThisThread();
    if (partitions_.empty()) {
      for (const Field& field : pass_.schema) chunk_.emplace_back(field.type);
    }
    partitions_.resize(partitions_.size() + block.size());
    pass_.placer.place(index, block, &partitions_[partitions_.size() - block.size()]);
    for (size_t column = 0; column < chunk_.size(); ++column) chunk_[column].AppendVector(block.column(column));
    chunk_bytes_ += NetBytesOfThisThread() - before;
    if (partitions_.size() >= pass_.chunk_rows() || std::cmp_greater(chunk_bytes_, pass_.chunk_bytes)) Deal();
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
    std::vector<Vector> columns;
    for (const VectorBuilder& column : std::exchange(chunk_, {})) columns.push_back(column.Finish());
    if (pass_.stride > 1) {
      columns.push_back(Vector::Flat(TypeId::kInt, partitions_.size(), Buffer::Adopt(partitions_)));
      for (uint32_t& partition : partitions_) partition /= pass_.stride;
    }

    BudgetVector<uint32_t> next(size_t{pass_.bundle_count()} + 1, 0);
    for (const uint32_t partition : partitions_) ++next[partition + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    BudgetVector<uint32_t> places(partitions_.size());
    for (uint32_t row = 0; row < partitions_.size(); ++row) places[next[partitions_[row]]++] = row;
    const Selection order(std::move(places));

    const Batch rows(std::move(columns), order.size());
    size_t first = 0;
    for (uint32_t partition = 0; partition < pass_.bundle_count(); ++partition) {
      while (first < next[partition]) {
        Batch block = rows.Select(order.Slice(first, std::min(kMostBlockRows, next[partition] - first)));
        block.set_position({.partition = partition});
        first += block.size();
        take_(std::move(block));
      }
    }
    partitions_.clear();
    chunk_bytes_ = 0;
  }

  Pass pass_;
  TakeBlock take_;

  std::vector<VectorBuilder> chunk_;
  BudgetVector<uint32_t> partitions_;  ///< Of the chunk's rows.
  int64_t chunk_bytes_ = 0;
};

/// The rows come after those of a lower `rank`.
TakeBlock AddTo(RowStore& store, size_t rank) {
  return [&store, rank](Batch block) {
    block.set_position({.partition = block.position().partition, .morsel = rank});
    store.Add(block);
  };
}

/// Each run is one thread's task, and its blocks are numbered on from those of the run before.
HeldRows RunPass(const Pass& pass, std::vector<HeldRows> runs, const QueryContext& context) {
  RowStore store(pass.Output(), context);
  if (!runs.empty() && !runs.front().in_memory()) store.SpillBeside(runs.front());
  std::vector<size_t> first_blocks{0};
  for (const HeldRows& run : runs) first_blocks.push_back(first_blocks.back() + run.block_count());

  ParallelFor(context.threads(), runs.size(), [&](size_t rank) {
    const HeldRows run = std::move(runs[rank]);
    Shuffler shuffler(pass, AddTo(store, rank));
    for (size_t block = 0; block < run.block_count(); ++block) {
      context.ThrowIfCancelled();
      shuffler.Add(first_blocks[rank] + block, run.Read(block));
    }
    shuffler.Finish();
  });
  return store.Finish();
}

/// The rows that `first` gave, in their own partitions.
HeldRows Unbundle(HeldRows rows, const Pass& first, const QueryContext& context) {
  if (first.stride == 1) return rows;
  const Placer by_last_column{first.placer.count, [](size_t /*index*/, const Batch& block, uint32_t* partitions) {
                                const Vector numbers = block.column(block.column_count() - 1).Flatten();
                                std::copy_n(numbers.values<uint32_t>(), block.size(), partitions);
                              }};
  const Pass second(first.schema, by_last_column, Room(context), /*may_bundle=*/false);
  const size_t run_bytes = kChunksPerRun * second.chunk_bytes;
  return RunPass(second, std::move(rows).Cut(run_bytes), context);
}

}  // namespace

std::unique_ptr<Consumer> MakeShuffler(const Schema& schema, const Placer& placer, const Room& room, TakeBlock take) {
  return std::make_unique<Shuffler>(Pass(schema, placer, room, /*may_bundle=*/false), std::move(take));
}

HeldRows Shuffle(HeldRows rows, size_t column_count, const Placer& placer, const QueryContext& context) {
  const Pass pass({rows.schema().data(), rows.schema().data() + column_count}, placer, Room(context),
                  /*may_bundle=*/!rows.in_memory());
  const size_t row_bytes = rows.size().WorkingBytes() / std::max<size_t>(1, rows.size().rows);
  rows.MoveToOnePartition();
  return Unbundle(RunPass(pass, std::move(rows).Cut(row_bytes * pass.chunk_rows()), context), pass, context);
}

HeldRows ShuffleToDisk(Stream stream, const Schema& schema, const Placer& placer, Executor& executor) {
  const QueryContext& context = executor.context();
  const Pass pass(schema, placer, Room(context), /*may_bundle=*/true);
  RowStore store(pass.Output(), context);
  store.Spill();
  size_t rank = 0;
  executor.Run(std::move(stream),
               {.new_consumer = [&] { return std::make_unique<Shuffler>(pass, AddTo(store, rank++)); }});
  return Unbundle(store.Finish(), pass, context);
}

}  // namespace firesteel::core
