#include "sources/file_listing.h"

#include <glob.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <map>
#include <memory>
#include <system_error>
#include <tuple>

#include "base/file_uri.h"
#include "base/time_units.h"
#include "formats/datetimes.h"
#include "formats/option_map.h"
#include "plan/path_errors.h"
#include "sources/folder_commit.h"
#include "sources/globs.h"
#include "sources/stores/connections.h"
#include "sources/stores/stored_listing.h"

namespace firesteel::core {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kNanosPerSecond = 1'000'000'000;
constexpr int64_t kNanosPerMilli = 1'000'000;

std::vector<std::string> ExpandGlob(const std::string& pattern) {
  glob_t matches{};
  const std::unique_ptr<glob_t, decltype(&globfree)> cleanup(&matches, globfree);
  if (glob(pattern.c_str(), GLOB_BRACE, nullptr, &matches) != 0) return {};  // NOLINT(concurrency-mt-unsafe)
  return {matches.gl_pathv, matches.gl_pathv + matches.gl_pathc};
}

bool IsHidden(std::string_view name) {
  return name.starts_with('.') || (name.starts_with('_') && !name.contains('=')) || name.ends_with("._COPYING_");
}

std::optional<int64_t> FindTime(const OptionMap& options, std::string_view key, const Settings& settings) {
  const std::optional<std::string> text = options.Find(key);
  if (!text) return std::nullopt;
  const std::optional<int64_t> time = ParseTimestamp(*text, FindTimeZone(options, settings));
  if (!time) FailInvalidOption(key, *text, "a time such as 2024-06-01T13:00:00");
  return time;
}

[[noreturn]] void FailNotFound(const std::string& path) {
  Fail(kPathNotFound, "Path does not exist: {}. Check the path.", ShortFileUri(path));
}

/// The folder to which what `path` names is written, if that is above it: a table's, for one of its partitions.
std::optional<fs::path> WritersFolder(const std::string& path) {
  const fs::path whole = (fs::path(path) / "").lexically_normal().parent_path();
  fs::path folder = whole;
  while (IsGlob(folder.native())) folder = folder.parent_path();
  while (folder.filename().native().contains('=')) folder = folder.parent_path();
  return folder == whole ? std::nullopt : std::optional(folder);
}

class Lister {
 public:
  Lister(const OptionMap& options, const QueryContext& context)
      : context_(context),
        name_filter_(options.Find("pathGlobFilter").transform(ExpandBraces)),
        base_path_(options.Find("basePath").transform([&](const std::string& path) {
          return FullPath(path, context.settings());
        })),
        modified_before_(FindTime(options, "modifiedBefore", context.settings())),
        modified_after_(FindTime(options, "modifiedAfter", context.settings())),
        is_recursive_(options.FindBoolean("recursiveFileLookup").value_or(false)) {}

  void AddLocalPath(const std::string& path) {
    LockAbove(path);
    std::error_code ignored;
    const std::vector<std::string> matches = fs::exists(path, ignored) ? std::vector{path} : ExpandGlob(path);
    if (matches.empty()) FailNotFound(path);
    for (const std::string& name : matches) {
      const fs::path match(name);
      if (name != path && IsHidden(match.filename().string())) continue;
      if (fs::is_directory(match, ignored)) {
        const FolderLock lock = LockForListing(match);
        AddFolder(match, FoldersBelowBase(match));
      } else {
        AddFile(match, FoldersBelowBase(match.parent_path()));
      }
    }
  }

  void AddStoredPaths(StoreId store, std::span<const std::string> paths) {
    std::vector<bool> is_found(paths.size());
    const Subfolders subfolders = is_recursive_ ? Subfolders::kAll : Subfolders::kPartitions;
    for (const StoredMatch& match : ListStored(StoreOf(store), paths, subfolders, context_)) {
      is_found[match.path_index] = true;
      const std::string& path = match.entry.path;
      if (path != paths[match.path_index] && IsHidden(LastName(path))) continue;
      const std::string above = FoldersBelowBase(match.entry.is_folder ? path : ParentOf(path));
      if (!match.entry.is_folder) AddStoredFile(store, match.entry, above);
      for (const StoredEntry& file : match.files) {
        if (const auto below = FoldersOnTheWay(path, file.path)) AddStoredFile(store, file, above + *below);
      }
      for (const std::string& folder : match.closed) {
        if (!IsHidden(LastName(folder))) skipped_folder_ = folder;
      }
    }
    const auto missing = std::ranges::find(is_found, false);
    if (missing != is_found.end()) FailNotFound(paths[missing - is_found.begin()]);
  }

  /// Spark leaves out the folders that name no partition, and so may read nothing at all without a word.
  std::vector<ListedFile> TakeFiles() {
    if (files_.empty() && skipped_folder_) {
      Fail(
          kOnlySubfolders,
          "The path has no files of its own, only folders such as {}. Set the option recursiveFileLookup to read them.",
          skipped_folder_->string());
    }
    return std::move(files_);
  }

 private:
  void LockAbove(const std::string& path) {
    const std::optional<fs::path> folder = WritersFolder(path);
    if (folder == locked_folder_) return;
    lock_.reset();
    if (folder) lock_.emplace(LockForListing(*folder));
    locked_folder_ = folder;
  }

  /// The partition folders between the two, or nothing if the file is not to be read.
  std::optional<std::string> FoldersOnTheWay(const std::string& folder, const std::string& file) {
    std::string partition_folders;
    for (size_t begin = folder.size() + 1; begin < file.size();) {
      const size_t end = std::min(file.find('/', begin), file.size());
      const std::string name = file.substr(begin, end - begin);
      begin = end + 1;
      if (IsHidden(name)) return std::nullopt;
      if (end == file.size() || is_recursive_) continue;
      if (!name.contains('=')) {
        skipped_folder_ = file.substr(0, end);
        return std::nullopt;
      }
      partition_folders += "/" + name;
    }
    return partition_folders;
  }

  void AddStoredFile(StoreId store, const StoredEntry& file, const std::string& partition_folders) {
    if (!PassesNameFilter(file.path)) return;
    AddIfInTime({.path = file.path,
                 .size = file.size,
                 .modified_nanos = file.modified_nanos,
                 .partition_folders = partition_folders,
                 .store = store});
  }

  std::string FoldersBelowBase(const fs::path& folder) const {
    if (!base_path_ || is_recursive_) return "";
    const std::string below = folder.lexically_normal().lexically_relative(fs::path(*base_path_).lexically_normal());
    if (below.starts_with("..")) FailInvalidOption("basePath", *base_path_, "a folder that holds " + folder.string());
    return below;
  }

  void AddFolder(const fs::path& folder, const std::string& partition_folders) {
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
      AddEntry(*entry, partition_folders);
    }
    if (error) Fail(kFailedReadFile, "The folder {} cannot be listed: {}.", folder.string(), error.message());
  }

  void AddEntry(const fs::directory_entry& entry, const std::string& partition_folders) {
    const std::string name = entry.path().filename().string();
    if (IsHidden(name)) return;
    std::error_code ignored;
    if (!entry.is_directory(ignored)) {
      AddFile(entry.path(), partition_folders);
    } else if (is_recursive_) {
      const FolderLock lock = LockForListing(entry.path());
      AddFolder(entry.path(), "");
    } else if (name.contains('=')) {
      AddFolder(entry.path(), partition_folders + "/" + name);
    } else if (!fs::is_empty(entry.path(), ignored)) {
      skipped_folder_ = entry.path();
    }
  }

  void AddFile(const fs::path& path, const std::string& partition_folders) {
    context_.ThrowIfCancelled();
    if (!PassesNameFilter(path.native())) return;
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) {
      Fail(kFailedReadFile, "{} cannot be read: {}.", path.string(), std::generic_category().message(errno));
    }
    if (!S_ISREG(status.st_mode)) {
      Fail(kUnsupportedFeature, "{} is a pipe or a device. Save its data to a file and read that.", path.string());
    }
    AddIfInTime({.path = path.string(),
                 .size = static_cast<uint64_t>(status.st_size),
                 .modified_nanos = (status.st_mtim.tv_sec * kNanosPerSecond) + status.st_mtim.tv_nsec,
                 .partition_folders = partition_folders});
  }

  void AddIfInTime(ListedFile file) {
    if (modified_before_ && ModifiedMicros(file) >= *modified_before_) return;
    if (modified_after_ && ModifiedMicros(file) <= *modified_after_) return;
    files_.push_back(std::move(file));
  }

  bool PassesNameFilter(std::string_view path) const {
    const auto matches = [&](const std::string& glob) { return MatchesGlob(std::string(LastName(path)), glob); };
    return !name_filter_ || std::ranges::any_of(*name_filter_, matches);
  }

  const QueryContext& context_;
  std::optional<std::vector<std::string>> name_filter_;
  std::optional<std::string> base_path_;
  std::optional<int64_t> modified_before_;
  std::optional<int64_t> modified_after_;
  bool is_recursive_;
  std::optional<fs::path> skipped_folder_;
  std::optional<fs::path> locked_folder_;
  std::optional<FolderLock> lock_;
  std::vector<ListedFile> files_;
};

}  // namespace

std::string LocalPath(std::string_view path) {
  if (path.empty()) Fail(kPathNotFound, "The path is empty. Name a file, a folder or a glob.");
  for (const std::string_view prefix : {"file://localhost/", "file:///", "file:/"}) {
    if (path.starts_with(prefix)) return std::string(path.substr(prefix.size() - 1));
  }
  if (path.starts_with("dbfs:") || NormalStoreUrl(path)) {
    Fail(kUnsupportedFeature, "The catalog and managed tables must be local, and {} is not. Give a table a LOCATION.",
         path);
  }
  if (path.contains("://")) {
    Fail(kUnsupportedFeature, "{} cannot be reached. Use a local path, or s3a, gs, abfss, hdfs or dbfs.", path);
  }
  return fs::absolute(path).string();
}

std::vector<ListedFile> ListFiles(const ReadRequest& request, const QueryContext& context) {
  const OptionMap options(request.options);
  Lister lister(options, context);
  std::vector<std::string> paths = request.paths;
  const std::optional<std::string> option = options.Find("path");
  if (option && !std::ranges::contains(paths, *option)) paths.push_back(*option);
  std::map<StoreId, std::vector<std::string>> by_store;
  for (const std::string& path : paths) {
    Location location = Locate(path, request.options, context.settings());
    by_store[location.store].push_back(std::move(location.path));
  }
  for (const std::string& path : std::exchange(by_store[kLocalStore], {})) lister.AddLocalPath(path);
  for (const auto& [store, urls] : by_store) {
    if (!urls.empty()) lister.AddStoredPaths(store, urls);
  }

  std::vector<ListedFile> files = lister.TakeFiles();
  std::ranges::sort(files, [](const ListedFile& left, const ListedFile& right) {
    return std::tie(right.size, left.path) < std::tie(left.size, right.path);
  });
  return files;
}

int64_t ModifiedMicros(const ListedFile& file) {
  return (file.modified_nanos - (file.modified_nanos % kNanosPerMilli)) / kNanosPerMicro;
}

uint64_t TotalBytes(std::span<const ListedFile> files) {
  uint64_t bytes = 0;
  for (const ListedFile& file : files) bytes += file.size;
  return bytes;
}

}  // namespace firesteel::core
