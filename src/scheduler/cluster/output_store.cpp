#include "scheduler/cluster/output_store.h"

#include <lz4.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "column/batch_codec.h"

namespace firesteel::core {
namespace {

constexpr size_t kLeastCompressed = 256;
constexpr size_t kAlignment = 16;

struct PageHeader {
  uint64_t whole_outputs;
  uint64_t items;
};

struct ItemHeader {
  uint32_t output;
  uint32_t partition;
  uint32_t raw_size;
  uint32_t size;
};
static_assert(sizeof(PageHeader) == kAlignment && sizeof(ItemHeader) == kAlignment);

size_t Aligned(size_t bytes) { return (bytes + kAlignment - 1) / kAlignment * kAlignment; }

Buffer TakeBytes(const Buffer& page, size_t& offset, size_t size) {
  if (Aligned(size) > page.size() - offset) Fail(kCorruptBlock, "A page of a shuffle arrived in part.");
  return page.Slice(std::exchange(offset, offset + Aligned(size)), size);
}

template <typename Header>
Header TakeHeader(const Buffer& page, size_t& offset) {
  Header header;
  std::memcpy(&header, TakeBytes(page, offset, sizeof(header)).data(), sizeof(header));
  return header;
}

}  // namespace

StoredBlock StoredBlock::Of(uint32_t partition, Buffer raw, bool compresses) {
  if (raw.size() > LZ4_MAX_INPUT_SIZE) Fail(kUnsupportedFeature, "One block of a shuffle cannot be larger than 2 GB.");
  StoredBlock block{partition, static_cast<uint32_t>(raw.size()), std::move(raw)};
  if (!compresses || block.raw_size < kLeastCompressed) return block;
  Buffer room = Buffer::Allocate(block.raw_size - (block.raw_size / 8));  // Less of a gain is not worth decoding.
  const int size = LZ4_compress_default(block.bytes.data(), room.mutable_data(), static_cast<int>(block.raw_size),
                                        static_cast<int>(room.size()));
  if (size > 0) block.bytes = CopyToBuffer({room.data(), static_cast<size_t>(size)});
  return block;
}

Buffer StoredBlock::Raw() const {
  if (bytes.size() == raw_size) return bytes;
  Buffer raw = Buffer::Allocate(raw_size);
  const int size =
      LZ4_decompress_safe(bytes.data(), raw.mutable_data(), static_cast<int>(bytes.size()), static_cast<int>(raw_size));
  if (std::cmp_not_equal(size, raw_size)) Fail(kCorruptBlock, "A block of a shuffle is damaged.");
  return raw;
}

TaskOutput::TaskOutput(bool keeps_in_memory, std::shared_ptr<ScratchFile> file)
    : blocks_(BlockSet::Create({}, 1, {.use_memory = keeps_in_memory}, std::move(file))) {}

void TaskOutput::Add(StoredBlock block) {
  index_.push_back({block.partition, block.raw_size});
  blocks_->AddBytes(std::move(block.bytes), block.partition);
}

void TaskOutput::Seal() {
  blocks_->Seal();
  std::ranges::stable_sort(index_, {}, &Entry::partition);
}

IndexRange TaskOutput::Find(IndexRange partitions) const {
  const auto first_of = [&](uint32_t partition) {
    return static_cast<uint32_t>(std::ranges::lower_bound(index_, partition, {}, &Entry::partition) - index_.begin());
  };
  return {first_of(partitions.begin), first_of(partitions.end)};
}

StoredBlock TaskOutput::Read(uint32_t block) const {
  return {index_[block].partition, index_[block].raw_size, blocks_->BytesOf(block)};
}

Buffer Page::Encode() const {
  size_t size = sizeof(PageHeader);
  for (const Item& item : items) size += sizeof(ItemHeader) + Aligned(item.block.bytes.size());
  Buffer page = Buffer::Allocate(size);
  char* out = page.mutable_data();
  const auto put = [&](const void* bytes, size_t count) {
    std::memcpy(out, bytes, count);
    std::memset(out + count, 0, Aligned(count) - count);
    out += Aligned(count);
  };
  const PageHeader header{whole_outputs, items.size()};
  put(&header, sizeof(header));
  for (const auto& [output, block] : items) {
    const ItemHeader item{output, block.partition, block.raw_size, static_cast<uint32_t>(block.bytes.size())};
    put(&item, sizeof(item));
    put(block.bytes.data(), block.bytes.size());
  }
  return page;
}

Page Page::Decode(const Buffer& bytes) {
  size_t offset = 0;
  const auto header = TakeHeader<PageHeader>(bytes, offset);
  Page page{.whole_outputs = static_cast<uint32_t>(header.whole_outputs)};
  while (page.items.size() < header.items) {
    const auto item = TakeHeader<ItemHeader>(bytes, offset);
    page.items.push_back({item.output, {item.partition, item.raw_size, TakeBytes(bytes, offset, item.size)}});
  }
  return page;
}

void OutputStore::Put(int64_t stage, int64_t attempt, std::shared_ptr<const TaskOutput> output) {
  const std::scoped_lock lock(mutex_);
  outputs_[stage].emplace(attempt, std::move(output));
}

std::shared_ptr<const TaskOutput> OutputStore::Find(int64_t stage, int64_t attempt) const {
  const std::scoped_lock lock(mutex_);
  const auto found = outputs_.find(stage);
  if (found == outputs_.end() || !found->second.contains(attempt)) Fail(kFetchFailed, "The output is no longer there.");
  return found->second.at(attempt);
}

Page OutputStore::Read(const messages::PageRequest& request) const {
  Page page;
  uint64_t bytes = 0;
  for (const int64_t attempt : request.attempts()) {
    const std::shared_ptr<const TaskOutput> output = Find(request.stage(), attempt);
    const IndexRange blocks = output->Find({request.first_partition(), request.end_partition()});
    const uint64_t skipped = page.whole_outputs == 0 ? request.skipped_blocks() : 0;
    for (uint64_t block = blocks.begin + skipped; block < blocks.end; ++block) {
      if (bytes >= request.page_bytes()) return page;
      page.items.push_back({page.whole_outputs, output->Read(block)});
      bytes += sizeof(ItemHeader) + page.items.back().block.bytes.size();
    }
    ++page.whole_outputs;
  }
  return page;
}

void OutputStore::Free(int64_t stage, int64_t attempt) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = outputs_.find(stage); found != outputs_.end()) found->second.erase(attempt);
}

void OutputStore::Free(int64_t stage) {
  const std::scoped_lock lock(mutex_);
  outputs_.erase(stage);
}

}  // namespace firesteel::core
