#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/memory.h"
#include "base/query_context.h"

namespace firesteel::core {

/// A fixed table from words below a limit to ids: a bit for each word, and counts that give a set bit's rank. It is a
/// sixteenth of an array's size, so it stays in the cache, and unlike a hash table it keeps near words near.
class RankedWords {
 public:
  struct Block {
    static constexpr uint64_t kBits = 32;

    uint32_t bits = 0;
    uint32_t rank = 0;  ///< The number of set bits in earlier blocks.
  };

  /// Numbers the distinct `words`, and writes the id of each: its row if all differ, else its rank.
  RankedWords(std::span<const uint64_t> words, uint64_t limit, uint32_t* ids, size_t threads,
              const QueryContext& context);

  size_t size() const { return size_; }

  void Find(std::span<const uint64_t> words, uint32_t* ids) const;

 private:
  void SetBits(std::span<const uint64_t> words);

  uint64_t limit_;
  BudgetVector<Block> blocks_;
  uint32_t size_ = 0;
  BudgetVector<uint32_t> ids_by_rank_;  ///< Empty if each rank is the id.
};

}  // namespace firesteel::core
