#include "sources/csv/chunk_chain.h"

#include <exception>
#include <thread>

namespace firesteel::core::csv {

std::optional<uint64_t> ChunkChain::KnownBegin(size_t chunk) {
  const std::scoped_lock lock(mutex_);
  return chunk < begins_.size() ? std::optional(begins_[chunk]) : std::nullopt;
}

std::optional<Extent> ChunkChain::Link(size_t chunk, const std::function<std::optional<Extent>()>& read) {
  std::unique_lock lock(mutex_);
  return LinkLocked(chunk, lock, read);
}

uint64_t ChunkChain::Confirm(size_t chunk, const FindEnd& find_end) {
  // A link takes microseconds to make, which is less than it takes to wake a thread.
  constexpr int kYieldsBeforeSleep = 20;
  std::unique_lock lock(mutex_);
  for (int yields = 0; begins_.size() <= chunk;) {
    const size_t last = begins_.size() - 1;
    const uint64_t begin = begins_.back();
    if (links_[last].readers == 0) {
      LinkLocked(last, lock, [&] { return Extent{begin, find_end(last, begin)}; });
    } else if (++yields > kYieldsBeforeSleep) {
      linked_.wait(lock);
    } else {
      lock.unlock();
      std::this_thread::yield();
      lock.lock();
    }
  }
  return begins_[chunk];
}

std::optional<Extent> ChunkChain::LinkLocked(size_t chunk, std::unique_lock<std::mutex>& lock,
                                             const std::function<std::optional<Extent>()>& read) {
  if (chunk == links_.size()) links_.push_back({});
  ChunkLink& link = links_[chunk];
  ++link.readers;
  lock.unlock();
  std::optional<Extent> extent;
  std::exception_ptr error;
  try {
    extent = read();
  } catch (...) {
    error = std::current_exception();
  }
  lock.lock();
  --link.readers;
  link.extent = extent;
  while (begins_.size() <= links_.size()) {
    const std::optional<Extent>& next = links_[begins_.size() - 1].extent;
    if (!next || next->begin != begins_.back()) break;
    begins_.push_back(next->end);
  }
  linked_.notify_all();
  if (error) std::rethrow_exception(error);
  return extent;
}

}  // namespace firesteel::core::csv
