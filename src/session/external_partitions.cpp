#include "session/external_partitions.h"

#include <algorithm>

#include "catalog/names.h"
#include "functions/cast.h"
#include "session/partitions.h"
#include "sources/file_system.h"
#include "sources/partition_folders.h"

namespace firesteel::core {
namespace {

/// One file of each folder.
std::vector<ListedFile> SampleFiles(const CatalogTable& table, const QueryContext& context) {
  std::vector<ListedFile> files = ListFilesIfAny({.paths = {table.location}, .options = table.options}, context);
  std::ranges::sort(files, {}, &ListedFile::partition_folders);
  const auto repeated = std::ranges::unique(files, {}, &ListedFile::partition_folders);
  files.erase(repeated.begin(), repeated.end());
  return files;
}

/// As the catalog spells them. Nothing unless the file's folders name the table's partition columns.
std::optional<PartitionTexts> PartitionOf(const ListedFile& file, const CatalogTable& table, const Settings& settings) {
  const PartitionColumns found = FindPartitionColumns({&file, 1}, table.schema, settings);
  if (!std::ranges::equal(found.columns, table.partition_columns, {}, &Field::name)) return std::nullopt;
  PartitionTexts texts;
  for (const Value& value : found.values_by_file.front()) {
    const CastKernel to_text = BindCast(value.type(), TypeId::kString, ErrorMode::kAnsi, settings);
    const Value text = to_text(Vector::Constant(value, 1)).GetValue(0);
    texts.push_back(text.is_null() || text.AsString().empty() ? std::nullopt : std::optional(text.AsString()));
  }
  return texts;
}

}  // namespace

Schema FindFolderColumns(const CatalogTable& table, const QueryContext& context) {
  return FindPartitionColumns(SampleFiles(table, context), table.schema, context.settings()).columns;
}

void RecoverFolders(CatalogTable& table, const QueryContext& context) {
  std::set<PartitionTexts> found;
  for (const ListedFile& file : SampleFiles(table, context)) {
    const std::optional<PartitionTexts> partition = PartitionOf(file, table, context.settings());
    if (!partition.has_value()) continue;
    if (!found.insert(*partition).second) {
      Fail(kPartitionExists, "Two folders of {} name the partition {}. Move their files into one.",
           QuoteParts(table.FullName()), table.PartitionPath(*partition));
    }
    const bool is_new = table.declared_partitions.insert(*partition).second || !table.tracks_partitions;
    // Another tool may have spelled a value differently, as in month=01.
    const std::string_view folders = PartitionFoldersOf(file);
    if (is_new && folders != table.PartitionPath(*partition)) {
      table.partition_locations[*partition] = Format("{}/{}", table.location, folders);
    }
  }
  table.tracks_partitions = true;
}

void ForgetMissingFolders(CatalogTable& table, const QueryContext& context) {
  std::erase_if(table.declared_partitions, [&](const PartitionTexts& partition) {
    if (Exists(Locate(table.LocationOf(partition), table.options, context.settings()), context)) return false;
    table.partition_locations.erase(partition);
    return true;
  });
}

}  // namespace firesteel::core
