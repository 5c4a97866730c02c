#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plan/data_source.h"

// How a catalog tells a read of files which partitions a table has.
namespace firesteel::core {

inline constexpr std::string_view kNullPartition = "__HIVE_DEFAULT_PARTITION__";

/// "column=value", escaped as Hive does. An empty value stands for NULL too.
std::string PartitionFolderName(std::string_view column, std::string_view value);

struct ListedPartition {
  std::string folders;   ///< Such as "year=2024/month=1".
  std::string location;  ///< Empty if its files are in those folders, below the path of the read.
};

/// With this option, a read has the files of these partitions and no others.
Option ListingOption(std::span<const ListedPartition> partitions);

/// Removes that option, if it is there.
std::optional<std::vector<ListedPartition>> TakeListedPartitions(std::vector<Option>& options);

}  // namespace firesteel::core
