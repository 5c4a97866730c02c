#include "api/rdd/records.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "api/internals.h"
#include "column/batch_codec.h"
#include "firesteel/rdd/task.h"

namespace firesteel::core {

size_t MemoryAllowance(const QueryContext& context) {
  constexpr size_t kSharesInThread = 8;
  constexpr size_t kMost = size_t{256} << 20U;
  return std::min(MemoryBudget::Limit() / (kSharesInThread * context.threads()), kMost);
}

void KeyWords::WriteKey(Writer& out) const {
  char key[kExactBytes];
  const auto store = [&](size_t offset, auto word) { std::memcpy(key + offset, &word, sizeof(word)); };
  if (size >= 4) {
    store(0, static_cast<uint32_t>(first));
    store(step(), static_cast<uint32_t>(first >> 32U));
    store(size - 4, static_cast<uint32_t>(second));
    store(size - 4 - step(), static_cast<uint32_t>(second >> 32U));
  } else if (size > 0) {
    store(0, static_cast<uint8_t>(first));
    store(size / 2, static_cast<uint8_t>(first >> 8U));
    store(size - 1, static_cast<uint8_t>(first >> 16U));
  }
  out.write(key, size);
}

void KeyNumbers::Clear() {
  constexpr unsigned kFirstBits = 10;
  slots_ = BudgetVector<Slot>(size_t{1} << kFirstBits);
  shift_ = 32 - kFirstBits;
  words_.clear();
  starts_.clear();
  text_.clear();
}

inline uint32_t KeyNumbers::Find(const Pending& key, std::string_view long_text) {
  for (size_t place = key.tag >> shift_;; place = (place + 1) & (slots_.size() - 1)) {
    const Slot slot = slots_[place];
    if (slot.number == kFree) return Insert(key, long_text, place);
    if (slot.tag != key.tag || words_[slot.number] != key.words) continue;
    if (long_text.empty() || (*this)[slot.number] == long_text) return slot.number;
  }
}

std::span<const uint32_t> KeyNumbers::NumberPushed() {
  for (const Pending& key : pending_) {
    const uint32_t likely = slots_[key.tag >> shift_].number;
    __builtin_prefetch(words_.data() + (likely == kFree ? 0 : likely));
  }
  numbers_.resize(pending_.size());
  Reader long_texts(pending_text_.view());
  for (size_t i = 0; i < pending_.size(); ++i) {
    const size_t size = pending_[i].words.size;
    numbers_[i] = Find(pending_[i], size > KeyWords::kExactBytes ? long_texts.read(size) : std::string_view());
  }
  pending_.clear();
  pending_text_.clear();
  return numbers_;
}

[[gnu::noinline]] uint32_t KeyNumbers::Insert(const Pending& key, std::string_view long_text, size_t place) {
  const auto number = static_cast<uint32_t>(size());
  starts_.push_back(text_.size());
  words_.push_back(key.words);
  if (long_text.empty()) key.words.WriteKey(text_);
  text_.write(long_text.data(), long_text.size());
  slots_[place] = {key.tag, number};
  if (3 * size() > slots_.size()) Grow();
  return number;
}

void KeyNumbers::Grow() {
  const BudgetVector<Slot> old = std::exchange(slots_, BudgetVector<Slot>(2 * slots_.size()));
  --shift_;
  for (const Slot& slot : old) {
    if (slot.number == kFree) continue;
    size_t place = slot.tag >> shift_;
    while (slots_[place].number != kFree) place = (place + 1) & (slots_.size() - 1);
    slots_[place] = slot;
  }
}

RecordWriter::RecordWriter(size_t targets, const QueryContext& context, std::function<void(Block)> emit)
    : blocks_(targets), emit_(std::move(emit)) {
  constexpr size_t kLeast = 512;
  constexpr size_t kMost = size_t{32} << 10U;
  // A little below a power of two, so that the last record seldom doubles a block's memory.
  block_bytes_ = std::bit_floor(std::clamp(MemoryAllowance(context) / targets, kLeast, kMost)) / 8 * 7;
}

void RecordWriter::Flush(size_t target) {
  emit_({CopyToBuffer(blocks_[target].view()), static_cast<uint32_t>(target)});
  blocks_[target].clear();
}

void RecordWriter::Finish() {
  for (size_t target = 0; target < blocks_.size(); ++target) {
    if (blocks_[target].size() > 0) Flush(target);
  }
}

const Buffer& Spool::Read(size_t index) {
  blocks_->ReadBytes(index, [&](Buffer block) {
    current_ = std::move(block);
    return Flow::kMore;
  });
  return current_;
}

}  // namespace firesteel::core

namespace firesteel {

Writer::~Writer() {
  if (begin_ != nullptr) core::MemoryBudget::Free(begin_, end_ - begin_);
}

void Writer::grow(size_t size) {
  constexpr size_t kLeast = 64;
  const size_t used = this->size();
  const size_t capacity = std::bit_ceil(std::max(used + size, kLeast));
  char* larger = static_cast<char*>(Guarded([&] { return core::MemoryBudget::Allocate(capacity); }));
  std::copy(begin_, next_, larger);
  if (begin_ != nullptr) core::MemoryBudget::Free(begin_, end_ - begin_);
  begin_ = larger;
  next_ = larger + used;
  end_ = larger + capacity;
}

void Reader::failPastEnd() { Raise(core::kCorruptBlock, "A Codec read more bytes than it wrote."); }

namespace detail {

RecordOutput::RecordOutput(Task& task, const Partitioner& partitioner)
    : writer_(std::make_unique<core::RecordWriter>(partitioner.numPartitions(), task.engine().context(),
                                                   [&task](core::Block block) { task.emit(std::move(block)); })),
      partition_of_(partitioner.function()),
      partitions_(partitioner.numPartitions()) {}

RecordOutput::~RecordOutput() = default;

void RecordOutput::add(std::string_view key, std::string_view value) {
  if (!partition_of_) return writer_->Add(core::ShareOf(key, partitions_, 0), {key, value});
  const auto count = static_cast<int64_t>(partitions_);
  const int64_t chosen = partition_of_(key);
  writer_->Add(chosen >= 0 && chosen < count ? chosen : ((chosen % count) + count) % count, {key, value});
}

void RecordOutput::addTo(size_t partition, std::string_view value) { writer_->Add(partition, {{}, value}); }
void RecordOutput::finish() { writer_->Finish(); }

KeyTable::KeyTable(const Task& task, size_t bytes_per_key)
    : keys_(std::make_unique<core::KeyNumbers>()),
      bytes_per_key_(bytes_per_key),
      allowance_(core::MemoryAllowance(task.engine().context())) {}

KeyTable::~KeyTable() = default;

void KeyTable::push(std::string_view key) { keys_->Push(key); }
std::span<const uint32_t> KeyTable::numberPushed() { return keys_->NumberPushed(); }
std::string_view KeyTable::operator[](size_t number) const { return (*keys_)[number]; }
bool KeyTable::full() const { return keys_->Bytes() + (keys_->size() * bytes_per_key_) > allowance_; }
void KeyTable::clear() { keys_->Clear(); }

KeptInput::KeptInput(Task& task, size_t input, int partition)
    : blocks_(std::make_unique<core::Spool>(std::make_shared<core::ScratchFile>(task.engine().context().settings()))) {
  task.engine().Read(input, partition, [&](core::Block block) {
    blocks_->Add(std::move(block.bytes));
    return core::Flow::kMore;
  });
  blocks_->Seal();
}

KeptInput::~KeptInput() = default;

size_t KeptInput::size() const { return blocks_->size(); }
std::string_view KeptInput::block(size_t index) { return core::ViewOf(blocks_->Read(index)); }

}  // namespace detail
}  // namespace firesteel
