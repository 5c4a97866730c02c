#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "sources/file_morsels.h"

namespace firesteel::core {

/// The size of the pieces into which a file of row groups, stripes or blocks is cut before any of it is read.
inline uint64_t StoredMorselBytes(const Settings& settings) {
  const int64_t bytes = settings.Get(kTestChunkBytes);
  return bytes > 0 ? bytes : uint64_t{1} << 20U;
}

/// Keeps each file of a scan open only from its first morsel to its last. Thread-safe.
template <typename OpenFile>
class OpenFileSet {
 public:
  /// `morsels` must outlive it.
  OpenFileSet(size_t files, const FileMorsels& morsels) : morsels_(morsels), slots_(files) {}

  /// The first call for a file keeps the pointer that `open` gives.
  template <typename Open>
  std::shared_ptr<OpenFile> StartMorselOf(size_t file, const Open& open) {
    Slot& slot = slots_[file];
    const std::scoped_lock lock(slot.mutex);
    if (slot.file == nullptr) slot.file = open();
    return ++slot.started_morsels == morsels_.CountIn(file) ? std::move(slot.file) : slot.file;
  }

 private:
  struct Slot {
    std::mutex mutex;
    std::shared_ptr<OpenFile> file;
    size_t started_morsels = 0;
  };

  const FileMorsels& morsels_;
  std::vector<Slot> slots_;
};

}  // namespace firesteel::core
