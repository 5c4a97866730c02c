#include "exec/keys/ranked_words.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <utility>

#include "exec/for_each_row.h"
#include "exec/keys/id_table.h"

// For the instruction that counts bits, which the oldest processors lack.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "exec/keys/ranked_words.cpp"
#include "base/simd_targets.h"
// The order of these two is Highway's.
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace firesteel::core::HWY_NAMESPACE {
namespace {

using Block = RankedWords::Block;

uint32_t RankBlocks(std::span<Block> blocks) {
  uint32_t total = 0;
  for (Block& block : blocks) {
    block.rank = total;
    total += static_cast<uint32_t>(std::popcount(block.bits));
  }
  return total;
}

void FindRanks(const Block* blocks, uint64_t outside, std::span<const uint64_t> words, uint32_t* __restrict ranks) {
#pragma clang loop vectorize(disable)
  for (size_t row = 0; row < words.size(); ++row) {
    const uint64_t word = std::min(words[row], outside);
    const Block block = blocks[word / Block::kBits];
    const uint32_t up_to_word = block.bits << (Block::kBits - 1 - (word % Block::kBits));
    const uint32_t is_set = up_to_word >> (Block::kBits - 1);
    ranks[row] = (block.rank + static_cast<uint32_t>(std::popcount(up_to_word)) - 1) | (is_set - 1);
  }
}

}  // namespace
}  // namespace firesteel::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace firesteel::core {

HWY_EXPORT(RankBlocks);
HWY_EXPORT(FindRanks);

RankedWords::RankedWords(std::span<const uint64_t> words, uint64_t limit, uint32_t* ids, size_t threads,
                         const QueryContext& context)
    : limit_(limit), blocks_((limit / Block::kBits) + 1, Block{}) {
  ForEachRange(words.size(), threads, context,
               [&](size_t first, size_t count) { SetBits(words.subspan(first, count)); });
  size_ = HWY_DYNAMIC_DISPATCH(RankBlocks)(blocks_);
  ForEachRange(words.size(), threads, context,
               [&](size_t first, size_t count) { Find(words.subspan(first, count), ids + first); });
  if (size_ < words.size() || std::is_sorted(ids, ids + size_)) return;

  ids_by_rank_.resize(size_);
  ForEachRange(size_, threads, context, [&](size_t first, size_t count) {
    for (auto row = static_cast<uint32_t>(first); row < first + count; ++row)
      ids_by_rank_[std::exchange(ids[row], row)] = row;
  });
}

/// An atomic write stalls on a miss, so blocks are fetched ahead. Words that share a block share the write.
void RankedWords::SetBits(std::span<const uint64_t> words) {
  constexpr size_t kPrefetchDistance = 16;
  uint32_t bits = 0;
  for (size_t row = 0; row < words.size(); ++row) {
    __builtin_prefetch(&blocks_[words[std::min(row + kPrefetchDistance, words.size() - 1)] / Block::kBits], 1);
    const uint64_t block = words[row] / Block::kBits;
    bits |= uint32_t{1} << (words[row] % Block::kBits);
    if (row + 1 < words.size() && words[row + 1] / Block::kBits == block) continue;
    std::atomic_ref(blocks_[block].bits).fetch_or(std::exchange(bits, 0), std::memory_order_relaxed);
  }
}

void RankedWords::Find(std::span<const uint64_t> words, uint32_t* ids) const {
  static_assert(kNoId == ~uint32_t{0});
  HWY_DYNAMIC_DISPATCH(FindRanks)(blocks_.data(), limit_, words, ids);
  if (ids_by_rank_.empty()) return;
  for (uint32_t& id : std::span(ids, words.size())) {
    const uint32_t found = ids_by_rank_[id == kNoId ? 0 : id];
    id = id == kNoId ? kNoId : found;
  }
}

}  // namespace firesteel::core
#endif
