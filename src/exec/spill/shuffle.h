#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "exec/spill/held_rows.h"

// Divides rows among partitions within this process, for repartition() and for operators that have spilled.
namespace firesteel::core {

/// Decides where rows go. Several threads call `place`, which writes a partition for each row of the block `index`.
struct Placer {
  uint32_t count = 0;
  std::function<void(size_t index, const Batch& block, uint32_t* partitions)> place;
};

/// The first `column_count` columns of `rows`, in their new partitions and otherwise in their old order. They are in
/// memory only if `rows` are.
HeldRows Shuffle(HeldRows rows, size_t column_count, const Placer& placer, const QueryContext& context);

/// The same for a stream, straight to disk and in any order. Its batches may have more columns than `schema`, and the
/// placer must not depend on the index.
HeldRows ShuffleToDisk(Stream stream, const Schema& schema, const Placer& placer, Executor& executor);

using TakeBlock = std::function<void(Batch block)>;

/// One thread's part of such a shuffle. The position of each block tells its partition. The references outlive it.
std::unique_ptr<Consumer> MakeShuffler(const Schema& schema, const Placer& placer, const Room& room, TakeBlock take);

}  // namespace firesteel::core
