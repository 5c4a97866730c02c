#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "scheduler/block_set.h"
#include "scheduler/cluster/messages.h"
#include "scheduler/cluster/stage_task.h"

// What tasks leave on an executor: the blocks of shuffles and of caches.
namespace firesteel::core {

/// A block as it is kept and sent. It is compressed if it is smaller than `raw_size`.
struct StoredBlock {
  uint32_t partition = 0;
  uint32_t raw_size = 0;
  Buffer bytes;

  static StoredBlock Of(uint32_t partition, Buffer raw, bool compresses);
  Buffer Raw() const;
};

/// The blocks of one attempt, by partition. They move to the file when the budget runs short.
class TaskOutput {
 public:
  TaskOutput(bool keeps_in_memory, std::shared_ptr<ScratchFile> file);

  /// From one thread at a time.
  void Add(StoredBlock block);
  void Seal();

  // Once it is sealed, from any thread:

  /// The numbers of the blocks of some partitions.
  IndexRange Find(IndexRange partitions) const;
  StoredBlock Read(uint32_t block) const;

 private:
  struct Entry {
    uint32_t partition = 0;
    uint32_t raw_size = 0;
  };

  BlockSet::Lease blocks_;
  std::vector<Entry> index_;
};

/// An answer to a PageRequest: the first of the blocks that were asked for, in order.
struct Page {
  struct Item {
    uint32_t output = 0;  ///< Its attempt's place in the request.
    StoredBlock block;
  };

  uint32_t whole_outputs = 0;  ///< So many of the attempts have no more blocks to come.
  std::vector<Item> items;

  Buffer Encode() const;

  /// The blocks share `bytes`.
  static Page Decode(const Buffer& bytes);
};

/// Thread-safe.
class OutputStore {
 public:
  void Put(int64_t stage, int64_t attempt, std::shared_ptr<const TaskOutput> output);

  /// Throws kFetchFailed if it is not here.
  std::shared_ptr<const TaskOutput> Find(int64_t stage, int64_t attempt) const;

  Page Read(const messages::PageRequest& request) const;

  void Free(int64_t stage, int64_t attempt);
  void Free(int64_t stage);

 private:
  mutable std::mutex mutex_;
  std::map<int64_t, std::map<int64_t, std::shared_ptr<const TaskOutput>>> outputs_;
};

}  // namespace firesteel::core
