#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plan/data_source.h"

namespace firesteel::core {

inline constexpr ErrorClass kFailedReadFile{"FAILED_READ_FILE.NO_HINT", "KD001"};

/// Stands for a connection to an object store, so that no plan holds its credentials.
using StoreId = uint64_t;
inline constexpr StoreId kLocalStore = 0;

struct ListedFile {
  std::string path;  ///< Absolute, or a URL. Open it with OpenInputFile.
  uint64_t size = 0;
  int64_t modified_nanos = 0;     ///< Tells the cache that a file was rewritten.
  std::string partition_folders;  ///< The folders between the base path and the file, such as "year=2024/month=1".
  StoreId store = kLocalStore;
};

/// The absolute path that a path or a file: URI names. Throws for any other URL.
std::string LocalPath(std::string_view path);

/// The files that a read names through files, folders and globs, in Spark's order: the largest first. Hidden
/// files are left out. Throws PATH_NOT_FOUND if a path matches nothing.
std::vector<ListedFile> ListFiles(const ReadRequest& request, const QueryContext& context);

/// As Spark knows it: to the millisecond.
int64_t ModifiedMicros(const ListedFile& file);

uint64_t TotalBytes(std::span<const ListedFile> files);

}  // namespace firesteel::core
