#pragma once

#include <string>
#include <string_view>

namespace firesteel::core {

/// Spark's StorageLevel; by default, that of cache(). Only `use_disk` and `use_memory` change what is done: blocks are
/// always compact, off any garbage-collected heap, and in one process.
struct StorageLevel {
  bool use_disk = true;
  bool use_memory = true;
  bool use_off_heap = false;
  bool deserialized = true;
  int replication = 1;

  bool stores() const { return use_disk || use_memory; }
  bool operator==(const StorageLevel&) const = default;

  /// "Disk Memory Deserialized 1x Replicated"
  std::string ToString() const;
};

inline constexpr StorageLevel kNotStored{.use_disk = false, .use_memory = false, .deserialized = false};
inline constexpr StorageLevel kDiskOnly{.use_memory = false, .deserialized = false};

/// A name such as "MEMORY_AND_DISK", in any case.
StorageLevel ParseStorageLevel(std::string_view name);

}  // namespace firesteel::core
