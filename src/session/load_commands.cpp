// LOAD DATA and INSERT OVERWRITE DIRECTORY.
#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "catalog/names.h"
#include "session/command.h"
#include "session/named_caching.h"
#include "session/partitions.h"
#include "session/tables.h"
#include "session/warehouse.h"
#include "session/writing.h"
#include "sources/file_system.h"
#include "sources/folder_commit.h"
#include "sources/hive/options.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNothingToLoad{"LOAD_DATA_PATH_NOT_EXISTS", "42K03", ErrorKind::kAnalysis};

std::vector<ListedFile> FilesToLoad(const LoadData& load, const QueryContext& context) {
  if (!Exists(Locate(load.path, {}, context.settings()), context) &&
      load.path.find_first_of("*?[{") == std::string::npos) {
    Fail(kNothingToLoad, "There is nothing to load at {}.", load.path);
  }
  std::vector<ListedFile> files = ListFiles({.paths = {load.path}}, context);
  for (const ListedFile& file : files) {
    if (!file.partition_folders.empty()) {
      Fail(kUnsupportedFeature, "{} lies in a subfolder. Load each partition's folder by itself.", file.path);
    }
  }
  return files;
}

void Copy(const ListedFile& file, FileWriter& copy, const QueryContext& context) {
  constexpr uint64_t kPieceBytes = uint64_t{4} << 20U;
  const std::shared_ptr<const InputFile> source = OpenInputFile(file);
  BudgetVector<char> piece;
  for (uint64_t done = 0; done < file.size; done += piece.size()) {
    context.ThrowIfCancelled();
    piece.resize(std::min(kPieceBytes, file.size - done));
    source->Read(done, piece);
    copy.Write({piece.data(), piece.size()});
  }
  copy.Finish();
}

/// The copies reach the disk first.
void RemoveOriginals(std::span<const ListedFile> files, const Location& copies) {
  if (copies.store == kLocalStore) {
    const int folder = open(copies.path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    syncfs(folder);
    close(folder);
  }
  for (const ListedFile& file : files) {
    try {
      DeleteFile(file);
    } catch (const QueryError& error) {
      Fail(kWriteFailed, "The files were loaded, but some originals stay. {}", error.message());
    }
  }
}

void CheckTakesFiles(const CatalogTable& table) {
  if (table.location.empty()) {
    Fail(kCannotAlter, "{} is held in memory, so it has no files. Insert from a table with a LOCATION.",
         QuoteParts(table.FullName()));
  }
  if (table.layout.bucket_count > 0) {
    Fail(kCannotAlter, "{} has buckets, which loaded files would not follow. Use INSERT.",
         QuoteParts(table.FullName()));
  }
}

PlanPtr RunLoad(const Plan& statement, Session& session, QueryContext& context) {
  const auto& load = *statement.As<LoadData>();
  const CatalogTablePtr table = GetTable(session, load.table, context);
  CheckTakesFiles(*table);
  const PartitionTexts partition = NamePartition(load.partition, *table, session, context);
  CheckHasOwnFolder(*table, partition);
  const WriteLock lock = LockForWriting(session, *table, context);
  const std::vector<ListedFile> files = FilesToLoad(load, context);

  // A subfolder is replaced by the files that it gets, so one that gets none must be the target itself.
  const bool is_subfolder = !partition.empty() && !table->partition_locations.contains(partition) && !files.empty();
  const Location target =
      Locate(is_subfolder ? table->location : table->LocationOf(partition), table->options, context.settings());
  if (load.overwrites && table->kind == TableKind::kManaged) FoldersOf(session.catalog()).CheckCanOwn(table->location);
  const Publication replacing = is_subfolder ? Publication::kReplacePartitions : Publication::kReplace;
  const std::string id = NewWriteId();
  const auto staged = StageWrite(target, load.overwrites ? replacing : Publication::kAdd, id, context);
  const std::string folders = is_subfolder ? table->PartitionPath(partition) + "/" : "";
  for (size_t index = 0; index < files.size(); ++index) {
    // The extension says how it is compressed.
    const std::string extension = std::filesystem::path(files[index].path).extension().string();
    Copy(files[index], *staged->NewFile(Format("{}part-{:05}-{}{}", folders, index, id, extension)), context);
  }
  RecordWrite(session, *table, {}, partition.empty() ? std::set<PartitionTexts>() : std::set{partition});
  staged->Publish();
  RefreshCacheOf(*table, session, context);
  if (!load.keeps_source) RemoveOriginals(files, target);
  return NoResult();
}

PlanPtr RunInsertDirectory(const Plan& statement, Session& session, QueryContext& context) {
  const auto& insert = *statement.As<InsertDirectory>();
  WriteRequest request{
      .format = insert.format, .path = insert.path, .mode = SaveMode::kOverwrite, .options = insert.options};
  hive_files::UseOwnFormat(request.format, request.options);
  WriteFiles(session.Analyze(statement.input(), context).plan, request, context);
  return NoResult();
}

const Command kLoad(KindOf<LoadData>(), RunLoad);
const Command kInsertDirectory(KindOf<InsertDirectory>(), RunInsertDirectory);

}  // namespace
}  // namespace firesteel::core
