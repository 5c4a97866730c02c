#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "column/value.h"
#include "sources/file_listing.h"

// Folders named column=value, which hold the rows that have that value.
namespace firesteel::core {

/// An empty value stands for NULL too.
std::string PartitionFolderName(std::string_view column, std::string_view value);

/// The columns that the folders of some files name, and each file's values.
struct PartitionColumns {
  Schema columns;
  std::vector<std::vector<Value>> values_by_file;
};

/// A column takes its type from `given` if it is there, else from its values. Throws if the files disagree on the
/// columns.
PartitionColumns FindPartitionColumns(std::span<const ListedFile> files, const Schema& given, const Settings& settings);

}  // namespace firesteel::core
