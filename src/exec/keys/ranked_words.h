#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/memory.h"
#include "exec/keys/id_table.h"

namespace firesteel::core {

/// A fixed table from words below a limit to ids: a bit for each word, and counts that give a set bit's rank. It is a
/// sixteenth of an array's size, so it stays in the cache, and unlike a hash table it keeps near words near.
class RankedWords {
 public:
  /// Numbers the distinct `words` in the order of their first rows, and writes the id of each.
  RankedWords(std::span<const uint64_t> words, uint64_t limit, uint32_t* ids)
      : limit_(limit), blocks_((limit / kBlockBits) + 1, Block{}) {
    for (const uint64_t word : words) blocks_[word / kBlockBits].bits |= BitOf(word);
    for (Block& block : blocks_) {
      block.rank = size_;
      size_ += static_cast<uint32_t>(std::popcount(block.bits));
    }
    Find(words, ids);
    if (std::ranges::is_sorted(words)) return;

    ids_by_rank_.assign(size_, kNoId);
    uint32_t next_id = 0;
    for (uint32_t& rank : std::span(ids, words.size())) {
      if (ids_by_rank_[rank] == kNoId) ids_by_rank_[rank] = next_id++;
      rank = ids_by_rank_[rank];
    }
  }

  size_t size() const { return size_; }

  void Find(std::span<const uint64_t> words, uint32_t* ids) const {
    const Block* blocks = blocks_.data();
    const uint64_t outside = limit_;
    for (size_t row = 0; row < words.size(); ++row) {
      const uint64_t word = std::min(words[row], outside);
      const Block block = blocks[word / kBlockBits];
      const uint32_t rank = block.rank + static_cast<uint32_t>(std::popcount(block.bits & (BitOf(word) - 1)));
      ids[row] = rank | ((block.bits & BitOf(word)) != 0 ? 0 : kNoId);
    }
    if (ids_by_rank_.empty()) return;
    for (uint32_t& id : std::span(ids, words.size())) {
      const uint32_t found = ids_by_rank_[id == kNoId ? 0 : id];
      id = id == kNoId ? kNoId : found;
    }
  }

 private:
  static constexpr uint64_t kBlockBits = 32;

  struct Block {
    uint32_t bits = 0;
    uint32_t rank = 0;  ///< The number of set bits in earlier blocks.
  };

  static uint32_t BitOf(uint64_t word) { return uint32_t{1} << (word % kBlockBits); }

  uint64_t limit_;
  BudgetVector<Block> blocks_;
  uint32_t size_ = 0;
  BudgetVector<uint32_t> ids_by_rank_;  ///< Empty if each rank is the id.
};

}  // namespace firesteel::core
