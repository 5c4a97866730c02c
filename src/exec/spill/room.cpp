#include "exec/spill/room.h"

#include <algorithm>

#include "base/memory.h"
#include "base/memory_reclaim.h"

namespace firesteel::core {
namespace {

const Setting<bool> kAlwaysSpill{"spark.firesteel.test.alwaysSpill", "false"};

/// With kAlwaysSpill, even a few rows are divided into this many pieces.
constexpr uint32_t kForcedPieces = 3;
constexpr size_t kForcedPieceBytes = size_t{256} << 10U;

constexpr size_t kTableBytesPerRow = 40;

/// A larger piece is no quicker, and could not be cancelled promptly.
constexpr size_t kMostPieceBytes = size_t{128} << 20U;
constexpr size_t kMostPieces = size_t{1} << 20U;

/// For the buffers of one thread's scan or writer, and the batches that it has under way.
constexpr size_t kStreamingBytesPerThread = size_t{16} << 20U;
constexpr size_t kLeastStreamingThreads = 2;

// Shares of the budget, as divisors.
constexpr size_t kNeverSpilled = 256;
constexpr size_t kLeastForStreaming = 8;
constexpr size_t kMostForStreaming = 2;
constexpr size_t kLeastForPieces = 16;
constexpr size_t kMostForPieces = 4;
constexpr size_t kShareOfFreeForPieces = 3;

size_t BytesForAllPieces() {
  const size_t limit = MemoryBudget::Limit();
  const size_t free = limit - std::min(limit, MemoryBudget::Used());
  return std::clamp(free / kShareOfFreeForPieces, limit / kLeastForPieces, limit / kMostForPieces);
}

size_t BytesForStreaming(const QueryContext& context) {
  const size_t limit = MemoryBudget::Limit();
  return std::clamp(context.threads() * kStreamingBytesPerThread, limit / kLeastForStreaming,
                    limit / kMostForStreaming);
}

}  // namespace

size_t StreamingThreads(const QueryContext& context) {
  return std::min(context.threads(),
                  std::max(kLeastStreamingThreads, BytesForStreaming(context) / kStreamingBytesPerThread));
}

size_t Footprint::WorkingBytes() const { return (2 * bytes) + (kTableBytesPerRow * rows); }

Room::Room(const QueryContext& context)
    : always_spills_(context.settings().Get(kAlwaysSpill)),
      piece_bytes_(always_spills_ ? kForcedPieceBytes
                                  : std::clamp<size_t>(BytesForAllPieces() / context.threads(), 1, kMostPieceBytes)),
      streaming_bytes_(BytesForStreaming(context)) {}

bool Room::Allows(const Footprint& held) const {
  if (always_spills_) return false;
  const size_t limit = MemoryBudget::Limit();
  return held.WorkingBytes() <= limit / kNeverSpilled ||
         MakeRoomFor(held.WorkingBytes() - held.bytes + streaming_bytes_);
}

uint32_t Room::PieceCount(const Footprint& all) const {
  // A fifth more than is needed, as pieces come out unequal.
  const size_t needed = (all.WorkingBytes() + (all.WorkingBytes() / 5)) / piece_bytes_;
  return static_cast<uint32_t>(std::clamp<size_t>(needed + 1, always_spills_ ? kForcedPieces : 1, kMostPieces));
}

}  // namespace firesteel::core
