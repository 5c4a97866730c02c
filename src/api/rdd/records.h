#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <span>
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

/// Keys of up to 16 bytes are equal if these are. For longer ones it is a hash.
struct KeyWords {
  static constexpr size_t kExactBytes = 16;

  uint64_t first = 0;
  uint64_t second = 0;
  size_t size = 0;

  explicit KeyWords(std::string_view key) : size(key.size()) {
    const auto load = [&]<typename Word>(Word word, size_t offset) -> uint64_t {
      std::memcpy(&word, key.data() + offset, sizeof(word));
      return word;
    };
    if (size > kExactBytes) {
      first = HashBytes(key);
    } else if (size >= 4) {  // Four pieces that may overlap, so that no branch depends on a word's length.
      first = load(uint32_t{}, 0) | (load(uint32_t{}, step()) << 32U);
      second = load(uint32_t{}, size - 4) | (load(uint32_t{}, size - 4 - step()) << 32U);
    } else if (size > 0) {
      first = load(uint8_t{}, 0) | (load(uint8_t{}, size / 2) << 8U) | (load(uint8_t{}, size - 1) << 16U);
    }
  }

  bool operator==(const KeyWords&) const = default;
  uint64_t Hash() const { return HashInteger(HashInteger(first) + second + size); }

  /// Requires a key of up to 16 bytes.
  void WriteKey(Writer& out) const;

 private:
  size_t step() const { return size / 8 * 4; }
};

/// One of `count` shares. Each `round` divides the keys anew; a shuffle is round 0.
inline size_t ShareOf(std::string_view key, size_t count, uint64_t round) {
  return static_cast<size_t>((UInt128{HashInteger(KeyWords(key).Hash() + round)} * count) >> 64U);
}

/// Numbers keys from zero, in the order that they first come. It takes several at a time, so that their cache misses
/// overlap.
class KeyNumbers {
 public:
  KeyNumbers() { Clear(); }

  void Push(std::string_view key) {
    const KeyWords words(key);
    const auto tag = static_cast<uint32_t>(words.Hash() >> 32U);
    __builtin_prefetch(&slots_[tag >> shift_]);
    pending_.push_back({words, tag});
    if (key.size() > KeyWords::kExactBytes) pending_text_.write(key.data(), key.size());
  }

  /// Of the keys that were pushed since the last call.
  std::span<const uint32_t> NumberPushed();

  size_t size() const { return words_.size(); }
  std::string_view operator[](size_t number) const {
    return {text_.view().data() + starts_[number], words_[number].size};
  }

  /// Counting the room that each part may have grown by.
  size_t Bytes() const {
    return (2 * (text_.size() + (size() * (sizeof(size_t) + sizeof(KeyWords))))) + (slots_.size() * sizeof(Slot));
  }
  void Clear();

 private:
  static constexpr uint32_t kFree = UINT32_MAX;

  struct Slot {
    uint32_t tag = 0;  ///< The top of the hash, whose own top is the slot's place.
    uint32_t number = kFree;
  };
  struct Pending {
    KeyWords words;
    uint32_t tag;
  };

  uint32_t Find(const Pending& key, std::string_view long_text);
  uint32_t Insert(const Pending& key, std::string_view long_text, size_t place);
  void Grow();

  BudgetVector<Slot> slots_;
  unsigned shift_ = 0;
  BudgetVector<KeyWords> words_;
  BudgetVector<size_t> starts_;
  Writer text_;

  std::vector<Pending> pending_;
  Writer pending_text_;  ///< Of those that are too long for their words.
  std::vector<uint32_t> numbers_;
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
