#include "scheduler/block_set.h"

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "base/memory_reclaim.h"
#include "column/batch_codec.h"

namespace firesteel::core {
namespace {

/// Evicting more than was asked for spares the next allocations the same trouble.
constexpr size_t kLeastEviction = size_t{4} << 20U;

std::atomic<uint64_t> use_clock = 0;

struct AllSets {
  std::mutex mutex;
  std::vector<std::weak_ptr<BlockSet>> sets;
};

AllSets& Registry() {
  static AllSets all;
  return all;
}

class BlockSource final : public Source {
 public:
  BlockSource(std::vector<BlockSet::Lease> sets, std::span<const size_t> ordinals, QueryContext& context)
      : sets_(std::move(sets)), ordinals_(ordinals.begin(), ordinals.end()), context_(context) {
    for (const BlockSet::Lease& set : sets_) {
      for (size_t block = 0; block < set->block_count(); ++block) {
        morsels_.push_back({.set = set.get(), .block = block, .partition = partitions_ + set->PartitionOf(block)});
      }
      partitions_ += set->partitions();
    }
  }

  size_t MorselCount() const override { return morsels_.size(); }
  uint32_t PartitionCount() const override { return std::max(partitions_, 1U); }
  uint32_t PartitionOf(size_t morsel) const override { return morsels_[morsel].partition; }
  std::unique_ptr<MorselReader> NewReader() override { return std::make_unique<Reader>(*this); }

 private:
  struct Morsel {
    const BlockSet* set;
    size_t block;
    uint32_t partition;
  };

  class Reader final : public MorselReader {
   public:
    explicit Reader(const BlockSource& source) : source_(source) {}

    void Read(size_t morsel, const BatchCallback& emit) override {
      const BlockSet& set = *source_.morsels_[morsel].set;
      const Batch rows = set.Read(source_.morsels_[morsel].block, source_.ordinals_);
      source_.context_.CompleteWork(set.Size().bytes / set.block_count());
      for (size_t first = 0; first < rows.size(); first += kBatchRows) {
        if (emit(rows.Slice(first, std::min(kBatchRows, rows.size() - first))) == Flow::kEnough) return;
      }
    }

   private:
    const BlockSource& source_;
  };

  std::vector<BlockSet::Lease> sets_;
  std::vector<size_t> ordinals_;
  QueryContext& context_;
  std::vector<Morsel> morsels_;
  uint32_t partitions_ = 0;
};

}  // namespace

BlockSet::BlockSet(Schema schema, uint32_t partitions, StorageLevel level, std::shared_ptr<ScratchFile> file)
    : schema_(std::move(schema)), partitions_(partitions), level_(level), file_(std::move(file)) {}

BlockSet::Lease BlockSet::Create(Schema schema, uint32_t partitions, StorageLevel level,
                                 std::shared_ptr<ScratchFile> file) {
  const std::shared_ptr<BlockSet> set(new BlockSet(std::move(schema), partitions, level, std::move(file)));
  Lease lease = set->Use();
  SetMemoryReclaimer(Reclaim);
  AllSets& all = Registry();
  const std::scoped_lock lock(all.mutex);
  if (all.sets.size() == all.sets.capacity()) std::erase_if(all.sets, [](const auto& old) { return old.expired(); });
  all.sets.push_back(set);
  return lease;
}

BlockSet::Lease BlockSet::Use() {
  const std::scoped_lock lock(mutex_);
  if (dropped_) return nullptr;
  ++leases_;
  last_use_ = ++use_clock;
  return {this, [owner = shared_from_this()](BlockSet* /*set*/) { --owner->leases_; }};
}

void BlockSet::Add(const Batch& rows) {
  Block block{.position = rows.position(), .rows = rows.size()};
  for (const Vector& column : rows.columns()) {
    const Buffer encoded = EncodeVector(column);
    block.columns.push_back({.bytes = encoded, .size = encoded.size()});
  }
  Append(std::move(block), rows.EstimateBytes());
}

void BlockSet::AddBytes(Buffer bytes, uint32_t partition) {
  const size_t size = bytes.size();
  Block block{.position = {.partition = partition, .morsel = partition}, .rows = 1};
  block.columns.push_back({.bytes = bytes.exists() ? std::move(bytes) : Buffer::Allocate(0), .size = size});
  Append(std::move(block), size);
}

void BlockSet::Append(Block block, size_t decoded_bytes) {
  const std::scoped_lock lock(mutex_);
  size_.rows += static_cast<double>(block.rows);
  size_.bytes += decoded_bytes;
  for (const Column& column : block.columns) footprint_.memory += column.size;
  blocks_.push_back(std::move(block));
  if (!level_.use_memory) MoveToFile(std::numeric_limits<size_t>::max());
}

void BlockSet::Seal() {
  const std::scoped_lock lock(mutex_);
  for (const Block& block : blocks_) order_.push_back(&block);
  std::ranges::stable_sort(order_, {}, [](const Block* block) { return block->position.morsel; });
}

Batch BlockSet::Read(size_t block, std::span<const size_t> ordinals) const {
  const Block& stored = *order_[block];
  std::vector<Vector> columns;
  for (const size_t ordinal : ordinals) {
    columns.push_back(DecodeVector(schema_[ordinal].type, stored.rows, Fetch(stored.columns[ordinal])));
  }
  return {std::move(columns), stored.rows};
}

Flow BlockSet::ReadBytes(uint32_t partition, const std::function<Flow(Buffer)>& emit) const {
  const auto partition_of = [](const Block* block) { return block->position.partition; };
  for (const Block* block : std::ranges::equal_range(order_, partition, {}, partition_of)) {
    if (emit(Fetch(block->columns.front())) == Flow::kEnough) return Flow::kEnough;
  }
  return Flow::kMore;
}

bool BlockSet::IsDropped() const {
  const std::scoped_lock lock(mutex_);
  return dropped_;
}

Buffer BlockSet::Fetch(const Column& column) const {
  {
    const std::scoped_lock lock(mutex_);
    if (column.bytes.exists()) return column.bytes;
  }
  return file_->Read(column.file_offset, column.size);
}

std::string BlockSet::Describe() const {
  const std::scoped_lock lock(mutex_);
  if (dropped_) return "dropped, to be computed again";
  return Format("{} rows, {} bytes in memory, {} on disk", static_cast<uint64_t>(size_.rows), footprint_.memory,
                footprint_.disk);
}

bool BlockSet::Reclaim(size_t bytes) {
  std::multimap<uint64_t, std::shared_ptr<BlockSet>> by_last_use;
  {
    AllSets& all = Registry();
    const std::scoped_lock lock(all.mutex);
    for (const std::weak_ptr<BlockSet>& known : all.sets) {
      if (const std::shared_ptr<BlockSet> set = known.lock()) by_last_use.emplace(set->last_use_, set);
    }
  }
  const size_t wanted = std::max(bytes, kLeastEviction);
  size_t freed = 0;
  for (const auto& [last_use, set] : by_last_use) {
    if (freed < wanted) freed += set->Evict(wanted - freed);
  }
  return freed > 0;
}

size_t BlockSet::Evict(size_t bytes) {
  const std::scoped_lock lock(mutex_);
  if (footprint_.memory == 0) return 0;
  if (level_.use_disk || leases_ > 0) return MoveToFile(bytes);
  dropped_ = true;
  for (Block& block : blocks_) block.columns.clear();
  file_.reset();
  return std::exchange(footprint_, {}).memory;
}

size_t BlockSet::MoveToFile(size_t bytes) {
  size_t freed = 0;
  for (; freed < bytes && blocks_in_file_ < blocks_.size(); ++blocks_in_file_) {
    for (Column& column : blocks_[blocks_in_file_].columns) {
      if (!column.bytes.exists()) continue;  // A full disk stopped an earlier try here.
      column.file_offset = file_->Append(column.bytes);
      column.bytes = {};
      footprint_.memory -= column.size;
      footprint_.disk += column.size;
      freed += column.size;
    }
  }
  return freed;
}

std::unique_ptr<Source> MakeBlockSource(std::vector<BlockSet::Lease> sets, std::span<const size_t> ordinals,
                                        QueryContext& context) {
  return std::make_unique<BlockSource>(std::move(sets), ordinals, context);
}

}  // namespace firesteel::core
