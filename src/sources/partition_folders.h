#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "column/value.h"
#include "plan/listed_partitions.h"
#include "sources/file_listing.h"

// Folders named column=value, which hold the rows that have that value.
namespace firesteel::core {

/// Such as "year=2024/month=1".
std::string_view PartitionFoldersOf(const ListedFile& file);

/// The values that such folders name.
std::vector<std::optional<std::string>> PartitionValuesIn(std::string_view folders);

/// ListFiles, for a folder that need not exist.
std::vector<ListedFile> ListFilesIfAny(const ReadRequest& request, const QueryContext& context);

/// The files of these partitions of the folder that `request` names, each as if it lay in the partition's usual place.
std::vector<ListedFile> ListPartitionFiles(ReadRequest request, std::span<const ListedPartition> partitions,
                                           const QueryContext& context);

/// The columns that the folders of some files name, and each file's values.
struct PartitionColumns {
  Schema columns;
  std::vector<std::vector<Value>> values_by_file;
};

/// A column takes its type from `given` if it is there, else from its values. Throws if the files disagree on the
/// columns.
PartitionColumns FindPartitionColumns(std::span<const ListedFile> files, const Schema& given, const Settings& settings);

}  // namespace firesteel::core
