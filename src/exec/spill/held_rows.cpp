#include "exec/spill/held_rows.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "column/batch_codec.h"
#include "column/byte_stream.h"
#include "exec/morsel_tasks.h"
#include "exec/ordered_sinks.h"
#include "exec/slices.h"

namespace firesteel::core {
namespace {

constexpr size_t kMorselWorkingBytes = size_t{2} << 20U;

/// The bytes of long strings in a vector that keeps nothing else alive.
size_t HeapBytes(const Vector& vector) {
  const Vector& flat = vector.is_flat() ? vector : vector.base();
  size_t bytes = 0;
  for (const Buffer& block : flat.heap()) bytes += block.size();
  if (flat.type().Is(TypeId::kStruct)) {
    for (size_t field = 0; field < flat.type().fields().size(); ++field) bytes += HeapBytes(flat.child(field));
  } else if (flat.type().IsNested()) {
    bytes += HeapBytes(flat.child());
  }
  return bytes;
}

Footprint FootprintOf(const Batch& compact) {
  Footprint size{.rows = compact.size(), .bytes = compact.EstimateBytes()};
  for (const Vector& column : compact.columns()) size.bytes += HeapBytes(column);
  return size;
}

}  // namespace

HeldRows::HeldRows(std::shared_ptr<const Schema> schema, std::shared_ptr<ScratchFile> file)
    : schema_(std::move(schema)), file_(std::move(file)) {}

void HeldRows::Append(Block block) {
  size_ += block.size;
  blocks_.push_back(std::move(block));
}

void HeldRows::MoveToOnePartition() {
  for (Block& block : blocks_) block.position.partition = 0;
}

Batch HeldRows::Read(size_t block) const {
  if (in_memory()) return blocks_[block].rows;
  std::vector<size_t> all(schema_->size());
  std::iota(all.begin(), all.end(), size_t{0});
  return Read(block, all);
}

Batch HeldRows::Read(size_t block, std::span<const size_t> ordinals) const {
  const Block& stored = blocks_[block];
  if (in_memory()) return PickColumns(stored.rows, ordinals);

  ByteReader in(file_->Read(stored.file_offset, stored.file_bytes));
  std::vector<Buffer> encoded(schema_->size());
  for (Buffer& column : encoded) column = in.TakeArray<char>(in.Take<size_t>());
  std::vector<Vector> columns;
  for (const size_t ordinal : ordinals) {
    columns.push_back(DecodeVector(schema()[ordinal].type, stored.size.rows, encoded[ordinal]));
  }
  return {std::move(columns), stored.size.rows};
}

std::vector<Batch> HeldRows::ReadAll() const {
  std::vector<Batch> batches(blocks_.size());
  for (size_t block = 0; block < blocks_.size(); ++block) batches[block] = Read(block);
  return batches;
}

Flow HeldRows::Emit(const BatchCallback& emit) const {
  for (size_t block = 0; block < blocks_.size(); ++block) {
    if (EmitSlices(Read(block), emit) == Flow::kEnough) return Flow::kEnough;
  }
  return Flow::kMore;
}

std::vector<HeldRows> HeldRows::Cut(size_t most_working_bytes) && {
  std::vector<HeldRows> runs;
  for (Block& block : blocks_) {
    if (runs.empty() || runs.back().PartitionOf(0) != block.position.partition ||
        runs.back().size_.WorkingBytes() + block.size.WorkingBytes() > most_working_bytes) {
      runs.push_back({schema_, file_});
    }
    runs.back().Append(std::move(block));
  }
  return runs;
}

RowStore::RowStore(Schema schema, const QueryContext& context)
    : schema_(std::make_shared<const Schema>(std::move(schema))),
      file_(std::make_shared<ScratchFile>(context.settings())),
      context_(context),
      room_(context) {}

void RowStore::Spill() {
  {
    const std::scoped_lock lock(mutex_);
    spilled_ = true;
  }
  WriteBacklog();
}

/// Every thread that adds rows helps, so none takes in more until what was held is out of memory.
void RowStore::WriteBacklog() {
  for (std::unique_lock lock(mutex_); written_ < blocks_.size(); lock.lock()) {
    Block& block = blocks_[written_++];
    lock.unlock();
    context_.ThrowIfCancelled();
    Write(block);
  }
}

void RowStore::SpillBeside(const HeldRows& neighbour) {
  file_ = neighbour.file_;
  Spill();
}

void RowStore::Add(const Batch& rows) {
  if (rows.size() == 0) return;
  Batch compact = Compact(rows);
  const Footprint added = FootprintOf(compact);
  std::unique_lock lock(mutex_);
  blocks_.emplace_back(rows.position(), added, std::move(compact));
  const Footprint held = size_ += added;
  const bool spilled = spilled_;
  lock.unlock();

  if (spilled || !room_.Allows(held)) Spill();
}

void RowStore::Write(Block& block) const {
  ByteWriter out;
  for (const Vector& column : std::exchange(block.rows, {}).columns()) {
    const Buffer encoded = EncodeVector(column);
    out.Put(encoded.size());
    std::copy_n(encoded.data(), encoded.size(), out.AddArray<char>(encoded.size()));
  }
  const Buffer bytes = out.Finish();
  block.file_offset = file_->Append(bytes);
  block.file_bytes = bytes.size();
}

HeldRows RowStore::Finish() {
  HeldRows rows(schema_, spilled_ ? file_ : nullptr);
  for (Block& block : std::exchange(blocks_, {})) rows.Append(std::move(block));
  std::ranges::stable_sort(
      rows.blocks_, {}, [](const Block& block) { return std::tuple(block.position.partition, block.position.morsel); });
  return rows;
}

HeldRows HoldRows(Stream stream, Schema schema, Executor& executor) {
  RowStore store(std::move(schema), executor.context());
  const BatchCallback add = [&store](const Batch& batch) {
    store.Add(batch);
    return Flow::kMore;
  };
  executor.Run(std::move(stream), {.new_consumer = [&add] { return std::make_unique<CallbackConsumer>(add); }});
  return store.Finish();
}

Stream StreamOf(HeldRows rows, uint32_t partitions) {
  std::vector<MorselTask> tasks;
  for (HeldRows& run : std::move(rows).Cut(kMorselWorkingBytes)) {
    tasks.push_back({.partition = run.PartitionOf(0),
                     .read = [run = std::move(run)](const BatchCallback& emit) { run.Emit(emit); }});
  }
  return StreamOfTasks(std::move(tasks), partitions);
}

}  // namespace firesteel::core
