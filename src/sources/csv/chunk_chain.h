#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>

#include "base/memory.h"

namespace firesteel::core::csv {

/// The bytes [begin, end) of a file, which are whole records.
struct Extent {
  uint64_t begin = 0;
  uint64_t end = 0;
};

/// Settles where the chunks of a file start. A line break may lie between quotes, so only the chunk before can tell for
/// sure. Each thread therefore guesses, finds where its chunk would then end, and leaves that link here; a guess is
/// confirmed once an unbroken chain of links leads to it. Thread-safe.
class ChunkChain {
 public:
  using FindEnd = std::function<uint64_t(size_t chunk, uint64_t begin)>;

  /// A file that one thread reads in order may have more than `chunks`.
  ChunkChain(size_t chunks, uint64_t first_begin) : links_(chunks), begins_{first_begin} {}

  /// Takes it on trust, before anything is read. No chunk before this one may then be asked for.
  void StartAt(size_t chunk, uint64_t begin) { begins_.assign(chunk + 1, begin); }

  std::optional<uint64_t> KnownBegin(size_t chunk);

  /// Runs `read`, and keeps the extent that it finds as the chunk's link. Those who need the link wait meanwhile.
  std::optional<Extent> Link(size_t chunk, const std::function<std::optional<Extent>()>& read);

  /// Where the chunk truly begins. Links that are wrong, or that no one is working on, are made with `find_end`.
  uint64_t Confirm(size_t chunk, const FindEnd& find_end);

 private:
  struct ChunkLink {
    std::optional<Extent> extent;
    int readers = 0;
  };

  std::optional<Extent> LinkLocked(size_t chunk, std::unique_lock<std::mutex>& lock,
                                   const std::function<std::optional<Extent>()>& read);

  std::mutex mutex_;
  std::condition_variable linked_;
  BudgetVector<ChunkLink> links_;
  BudgetVector<uint64_t> begins_;  ///< Of the chunks that are confirmed.
};

}  // namespace firesteel::core::csv
