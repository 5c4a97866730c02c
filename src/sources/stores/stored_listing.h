#pragma once

#include <span>
#include <string>
#include <vector>

#include "sources/stores/object_store.h"

namespace firesteel::core {

/// A file or a folder that a path names.
struct StoredMatch {
  size_t path_index;
  StoredEntry entry;
  std::vector<StoredEntry> files;   ///< Below a folder.
  std::vector<std::string> closed;  ///< Its subfolders that were not entered.
};

enum class Subfolders : uint8_t { kPartitions, kAll };

/// What paths and globs name, with every write of Firesteel's either whole or absent. It enters at least `subfolders`,
/// and finishes commits that were interrupted.
std::vector<StoredMatch> ListStored(ObjectStore& store, std::span<const std::string> paths, Subfolders subfolders,
                                    const QueryContext& context);

}  // namespace firesteel::core
