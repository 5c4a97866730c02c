#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "base/hash.h"
#include "firesteel/codec.h"
#include "scheduler/block_set.h"
#include "scheduler/task.h"

// What the shuffles of C++ programs share. In a block, a record is the size and bytes of a key, then those of a value.
namespace firesteel::core {

/// What one table or buffer of a task may hold. A task has several, and so have the tasks that it reads from.
size_t MemoryAllowance(const QueryContext& context);

struct Record {
  std::string_view key;
  std::string_view value;

  static Record Read(Reader& in) {
    const std::string_view key = in.read(in.readSize());
    return {key, in.read(in.readSize())};
  }
};

inline std::string_view ViewOf(const Buffer& bytes) { return {bytes.data(), bytes.size()}; }

/// Keys of one size that is at most 8 are equal if these are. For longer ones it is a hash.
inline uint64_t KeyWord(std::string_view key) {
  const auto load = [&]<typename Word>(Word word, size_t offset) -> uint64_t {
    std::memcpy(&word, key.data() + offset, sizeof(word));
    return word;
  };
  const size_t size = key.size();
  if (size > 16) return HashBytes(key);
  if (size > 8) return HashInteger(load(uint64_t{}, 0)) ^ load(uint64_t{}, size - 8);
  if (size >= 4) return load(uint32_t{}, 0) | (load(uint32_t{}, size - 4) << 32U);
  return size == 0 ? 0 : load(uint8_t{}, 0) | (load(uint8_t{}, size / 2) << 8U) | (load(uint8_t{}, size - 1) << 16U);
}

/// One of `count` shares. Each `round` divides the keys anew; a shuffle is round 0.
inline size_t ShareOf(std::string_view key, size_t count, uint64_t round) {
  return static_cast<size_t>((UInt128{HashInteger(HashInteger(KeyWord(key)) + round)} * count) >> 64U);
}

/// Numbers keys from zero, in the order that they first come.
class KeyNumbers {
 public:
  KeyNumbers() { Clear(); }

  uint32_t Add(std::string_view key) {
    const uint64_t word = KeyWord(key);
    for (size_t place = HashInteger(word) >> shift_;; place = (place + 1) & (slots_.size() - 1)) {
      const Slot& slot = slots_[place];
      if (slot.number == kFree) return Insert(key, word, place);
      const bool may_match = slot.word == word && slot.size == static_cast<uint32_t>(key.size());
      if (may_match && (key.size() <= sizeof(word) || (*this)[slot.number] == key)) return slot.number;
    }
  }

  size_t size() const { return starts_.size() - 1; }
  std::string_view operator[](size_t number) const {
    return text_.view().substr(starts_[number], starts_[number + 1] - starts_[number]);
  }

  /// Counting the room that each part may have grown by.
  size_t Bytes() const { return (2 * (text_.size() + (size() * sizeof(size_t)))) + (slots_.size() * sizeof(Slot)); }
  void Clear();

 private:
  static constexpr uint32_t kFree = UINT32_MAX;

  struct Slot {
    uint64_t word = 0;
    uint32_t size = 0;
    uint32_t number = kFree;
  };

  uint32_t Insert(std::string_view key, uint64_t word, size_t place);
  void Grow();

  BudgetVector<Slot> slots_;
  unsigned shift_ = 0;
  BudgetVector<size_t> starts_;
  Writer text_;
};

/// Gathers records into blocks for each of several targets.
class RecordWriter {
 public:
  RecordWriter(size_t targets, const QueryContext& context, std::function<void(Block)> emit);

  void Add(size_t target, Record record) {
    Writer& block = blocks_[target];
    encode(block, record.key);
    encode(block, record.value);
    if (block.size() >= block_bytes_) Flush(target);
  }
  void Finish();

 private:
  void Flush(size_t target);

  std::vector<Writer> blocks_;
  size_t block_bytes_;
  std::function<void(Block)> emit_;
};

/// Blocks that are added, and after Seal() read by their number. They spill.
class Spool {
 public:
  explicit Spool(std::shared_ptr<ScratchFile> file) : blocks_(BlockSet::Create({}, 1, {}, std::move(file))) {}

  void Add(Buffer block) { blocks_->AddBytes(std::move(block), size_++); }
  void Seal() { blocks_->Seal(); }
  size_t size() const { return size_; }

  /// It lasts until the next call.
  const Buffer& Read(size_t index);

 private:
  BlockSet::Lease blocks_;
  uint32_t size_ = 0;
  Buffer current_;
};

}  // namespace firesteel::core
