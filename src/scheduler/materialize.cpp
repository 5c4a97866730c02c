#include "scheduler/materialize.h"

#include <chrono>
#include <utility>

#include "column/vector_builder.h"
#include "exec/executor.h"

namespace firesteel::core {
namespace {

/// A decoded column of a block fits a core's own cache.
constexpr size_t kBlockRows = 16 * kBatchRows;
constexpr size_t kBlockBytes = size_t{4} << 20U;

/// Of a vector from a VectorBuilder.
size_t BytesHeld(const Vector& built) {
  size_t bytes = built.size() * ByteWidth(built.type().physical());
  for (const Buffer& text : built.heap()) bytes += text.size();
  for (size_t i = 0; i < built.type().fields().size(); ++i) bytes += BytesHeld(built.child(i));
  return bytes;
}

class BlockBuilder final : public Consumer {
 public:
  BlockBuilder(const Schema& schema, BlockSet& blocks) : schema_(schema), blocks_(blocks) {}

  Flow Push(Batch batch) override {
    if (rows_ == 0) {
      for (const Field& field : schema_) columns_.emplace_back(field.type, batch.size());
    }
    size_t bytes = 0;
    for (size_t i = 0; i < columns_.size(); ++i) {
      columns_[i].AppendVector(batch.column(i));
      bytes += BytesHeld(columns_[i].Finish());
    }
    rows_ += batch.size();
    if (rows_ >= kBlockRows || bytes >= kBlockBytes) Flush(batch.position());
    return Flow::kMore;
  }

  Flow EndMorsel(Position position) override {
    if (rows_ > 0) Flush(position);
    return Flow::kMore;
  }

 private:
  void Flush(Position position) {
    std::vector<Vector> columns;
    for (const VectorBuilder& column : columns_) columns.push_back(column.Finish());
    columns_.clear();
    blocks_.Add({std::move(columns), std::exchange(rows_, 0), position});
  }

  const Schema& schema_;
  BlockSet& blocks_;
  std::vector<VectorBuilder> columns_;
  size_t rows_ = 0;
};

}  // namespace

BlockSet::Lease Materialize(const PlanPtr& prepared, const Schema& schema, StorageLevel level,
                            std::shared_ptr<ScratchFile> file, QueryContext& context) {
  Executor executor(context);
  Stream stream = executor.Start(prepared);
  uint32_t partitions = 0;
  for (const Branch& branch : stream.branches) partitions += branch.source->PartitionCount();

  BlockSet::Lease blocks = BlockSet::Create(schema, partitions, level, std::move(file));
  executor.Run(std::move(stream), {.new_consumer = [&] { return std::make_unique<BlockBuilder>(schema, *blocks); }});
  blocks->Seal();
  return blocks;
}

std::unique_lock<std::timed_mutex> WaitForTurn(std::timed_mutex& mutex, const QueryContext& context) {
  constexpr std::chrono::milliseconds kCancellationCheck{20};
  std::unique_lock lock(mutex, std::defer_lock);
  while (!lock.try_lock_for(kCancellationCheck)) context.ThrowIfCancelled();
  return lock;
}

}  // namespace firesteel::core
