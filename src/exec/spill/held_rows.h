#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "exec/executor.h"
#include "exec/spill/room.h"
#include "exec/spill/scratch_file.h"

// Rows that an operator holds until it has seen all its input: in memory while there is room, else in a scratch file.
namespace firesteel::core {

/// Blocks of rows in the order of their positions. Copies share the rows, and threads may read them at the same time.
class HeldRows {
 public:
  const Schema& schema() const { return *schema_; }
  bool in_memory() const { return file_ == nullptr; }
  const Footprint& size() const { return size_; }

  size_t block_count() const { return blocks_.size(); }
  const Footprint& SizeOf(size_t block) const { return blocks_[block].size; }
  uint32_t PartitionOf(size_t block) const { return blocks_[block].position.partition; }

  /// Blocks must stay in the order of their partitions.
  void MoveToPartition(size_t block, uint32_t partition) { blocks_[block].position.partition = partition; }
  void MoveToOnePartition();

  Batch Read(size_t block) const;
  Batch Read(size_t block, std::span<const size_t> ordinals) const;
  std::vector<Batch> ReadAll() const;

  /// Gives all rows to `emit`, in batches of the usual size.
  Flow Emit(const BatchCallback& emit) const;

  /// Runs of blocks within one partition. Each has one block, or no more than `most_working_bytes`.
  std::vector<HeldRows> Cut(size_t most_working_bytes) &&;

  /// Those that are not empty.
  std::vector<HeldRows> Partitions() && { return std::move(*this).Cut(SIZE_MAX); }

 private:
  friend class RowStore;

  struct Block {
    Position position;
    Footprint size;
    Batch rows;  ///< Empty once they are in the file.
    uint64_t file_offset = 0;
    size_t file_bytes = 0;
  };

  HeldRows(std::shared_ptr<const Schema> schema, std::shared_ptr<ScratchFile> file);
  void Append(Block block);

  std::shared_ptr<const Schema> schema_;
  std::shared_ptr<ScratchFile> file_;
  std::vector<Block> blocks_;
  Footprint size_;
};

/// Gathers HeldRows. Thread-safe.
class RowStore {
 public:
  RowStore(Schema schema, const QueryContext& context);

  /// Holds nothing more in memory. With `neighbour`, which is not in memory, it shares that one's file.
  void Spill();
  void SpillBeside(const HeldRows& neighbour);

  /// Batches with the same position are added in order.
  void Add(const Batch& rows);

  HeldRows Finish();

 private:
  using Block = HeldRows::Block;

  void WriteBacklog();
  void Write(Block& block) const;

  std::shared_ptr<const Schema> schema_;
  std::shared_ptr<ScratchFile> file_;
  const QueryContext& context_;
  Room room_;

  std::mutex mutex_;
  std::deque<Block> blocks_;
  size_t written_ = 0;  ///< The blocks that some thread has begun to write.
  Footprint size_;
  bool spilled_ = false;
};

/// Runs `stream`, whose batches have the columns of `schema`, to its end.
HeldRows HoldRows(Stream stream, Schema schema, Executor& executor);

/// The rows in `partitions` partitions, each block in its own. What has been read is let go.
Stream StreamOf(HeldRows rows, uint32_t partitions);

}  // namespace firesteel::core
