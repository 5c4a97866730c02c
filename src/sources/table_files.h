#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/listed_partitions.h"
#include "sources/file_shares.h"
#include "sources/file_table.h"
#include "sources/partition_folders.h"

// What a table of files holds, and the rows that it makes of them.
namespace firesteel::core {

struct StoreSettings {
  std::string path;  ///< Any in the store.
  std::vector<Option> settings;
};

/// Narrows a table to the one partition that a task on a cluster reads.
struct TaskShare {
  std::vector<PieceRange> pieces;     ///< For each file.
  std::vector<StoreSettings> stores;  ///< Those that the files are in.
};

struct Files {
  static constexpr std::string_view kName = "Files";
  std::string format;
  std::vector<std::string> roots;  ///< Two reads that find the same files now may not when they list them again.
  FileRead read;
  PartitionColumns partitions;
  std::optional<std::vector<ListedPartition>> listed_partitions;  ///< If a catalog says which there are.
  bool has_metadata = false;                                      ///< Whether _metadata follows the other columns.
  std::optional<TaskShare> share;
};

/// Where a column of a table comes from.
struct ColumnSource {
  enum class Kind : uint8_t { kFile, kPartition, kMetadata };
  Kind kind = Kind::kFile;
  size_t index = 0;

  bool is_in_files() const { return kind == Kind::kFile; }
};

DataType MetadataType(const Files& files);

/// `kept` ascend.
Files OnlyFiles(const Files& all, std::span<const uint32_t> kept);

/// Files with a share for each partition of `morsels`, which are those of `all`.
std::vector<Files> DivideFiles(const Files& all, const FileMorsels& morsels);

/// Adds each file's partition values and _metadata to the rows that `data` reads from it, and tells input_file_name()
/// its name.
std::unique_ptr<Source> MakeTableSource(std::shared_ptr<const Files> files, std::unique_ptr<FileSource> data,
                                        std::vector<ColumnSource> columns, const Settings& settings);

}  // namespace firesteel::core
