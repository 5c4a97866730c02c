#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "column/batch.h"
#include "exec/spill/scratch_file.h"
#include "plan/table.h"
#include "scheduler/storage_level.h"

namespace firesteel::core {

/// Rows kept between queries, as blocks of encoded columns. When the memory budget runs short, the sets that were
/// used longest ago give way: their blocks move to a scratch file, or are dropped if the level allows no disk and no
/// query is using them. Thread-safe.
class BlockSet : public std::enable_shared_from_this<BlockSet> {
 public:
  /// The rows are not dropped while a lease lives.
  using Lease = std::shared_ptr<BlockSet>;

  /// An empty set, to Add() to and then Seal(). Sets may share a file.
  static Lease Create(Schema schema, uint32_t partitions, StorageLevel level, std::shared_ptr<ScratchFile> file);

  /// nullptr if the rows have been dropped.
  Lease Use();

  /// The rows of one morsel are added in order; morsels may come in any.
  void Add(const Batch& rows);
  /// Or else bytes that are kept as they are, in the order of their partitions and then of their arrival.
  void AddBytes(Buffer bytes, uint32_t partition);
  void Seal();

  // Once it is sealed:

  uint32_t partitions() const { return partitions_; }
  size_t block_count() const { return order_.size(); }
  uint32_t PartitionOf(size_t block) const { return order_[block]->position.partition; }
  TableSize Size() const { return size_; }

  /// Decodes only the columns at `ordinals`. Requires a lease.
  Batch Read(size_t block, std::span<const size_t> ordinals) const;

  /// The same for what AddBytes() added to one partition.
  Flow ReadBytes(uint32_t partition, const std::function<Flow(Buffer bytes)>& emit) const;

  size_t SizeOf(size_t block) const { return order_[block]->columns.front().size; }
  Buffer BytesOf(size_t block) const { return Fetch(order_[block]->columns.front()); }

  bool IsDropped() const;

  /// For EXPLAIN: how many rows there are, and where.
  std::string Describe() const;

 private:
  struct Footprint {
    uint64_t memory = 0;
    uint64_t disk = 0;
  };

  struct Column {
    Buffer bytes;  ///< Does not exist once they are in the file.
    uint64_t file_offset = 0;
    size_t size = 0;
  };

  struct Block {
    Position position;
    size_t rows = 0;
    std::vector<Column> columns;
  };

  BlockSet(Schema schema, uint32_t partitions, StorageLevel level, std::shared_ptr<ScratchFile> file);

  void Append(Block block, size_t decoded_bytes);

  static bool Reclaim(size_t bytes);

  /// Frees at least `bytes`, if it holds that many, and says how many it freed.
  size_t Evict(size_t bytes);
  size_t MoveToFile(size_t bytes);
  Buffer Fetch(const Column& column) const;

  const Schema schema_;
  const uint32_t partitions_;
  const StorageLevel level_;
  std::atomic<uint64_t> last_use_ = 0;
  std::atomic<size_t> leases_ = 0;
  std::vector<const Block*> order_;
  TableSize size_;

  /// Guards what follows. Nothing is allocated from the budget under it, since that may evict.
  mutable std::mutex mutex_;
  std::deque<Block> blocks_;
  size_t blocks_in_file_ = 0;  ///< They are the first.
  std::shared_ptr<ScratchFile> file_;
  Footprint footprint_;
  bool dropped_ = false;
};

/// The rows of each set in turn, with its partitions. A block is a morsel.
std::unique_ptr<Source> MakeBlockSource(std::vector<BlockSet::Lease> sets, std::span<const size_t> ordinals,
                                        QueryContext& context);

}  // namespace firesteel::core
