#include "sources/file_listing.h"

#include <fnmatch.h>
#include <glob.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <memory>
#include <system_error>
#include <tuple>

#include "formats/datetimes.h"
#include "formats/option_map.h"
#include "sources/folder_commit.h"

namespace firesteel::core {
namespace {

namespace fs = std::filesystem;

constexpr ErrorClass kPathNotFound{"PATH_NOT_FOUND", "42K03", ErrorKind::kAnalysis};

constexpr int64_t kNanosPerSecond = 1'000'000'000;
constexpr int64_t kNanosPerMilli = 1'000'000;
constexpr int64_t kNanosPerMicro = 1000;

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

class Lister {
 public:
  Lister(const OptionMap& options, const QueryContext& context)
      : context_(context),
        name_filter_(options.Find("pathGlobFilter")),
        base_path_(options.Find("basePath").transform(LocalPath)),
        modified_before_(FindTime(options, "modifiedBefore", context.settings())),
        modified_after_(FindTime(options, "modifiedAfter", context.settings())),
        is_recursive_(options.FindBoolean("recursiveFileLookup").value_or(false)) {}

  void AddPath(const std::string& path) {
    std::error_code ignored;
    const std::vector<std::string> matches = fs::exists(path, ignored) ? std::vector{path} : ExpandGlob(path);
    if (matches.empty()) Fail(kPathNotFound, "Path does not exist: file:{}. Check the path.", path);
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

  /// Spark leaves out the folders that name no partition, and so may read nothing at all without a word.
  std::vector<ListedFile> TakeFiles() {
    if (files_.empty() && skipped_folder_) {
      Fail(
          kPathNotFound,
          "The path has no files of its own, only folders such as {}. Set the option recursiveFileLookup to read them.",
          skipped_folder_->string());
    }
    return std::move(files_);
  }

 private:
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
    if (name_filter_ && !MatchesFilter(path.filename().string(), *name_filter_)) return;
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) {
      Fail(kFailedReadFile, "{} cannot be read: {}.", path.string(), std::generic_category().message(errno));
    }
    if (!S_ISREG(status.st_mode)) {
      Fail(kUnsupportedFeature, "{} is a pipe or a device. Save its data to a file and read that.", path.string());
    }
    ListedFile file{.path = path.string(),
                    .size = static_cast<uint64_t>(status.st_size),
                    .modified_nanos = (status.st_mtim.tv_sec * kNanosPerSecond) + status.st_mtim.tv_nsec,
                    .partition_folders = partition_folders};
    if (modified_before_ && ModifiedMicros(file) >= *modified_before_) return;
    if (modified_after_ && ModifiedMicros(file) <= *modified_after_) return;
    files_.push_back(std::move(file));
  }

  /// fnmatch has no {a,b}, so each alternative is tried.
  static bool MatchesFilter(const std::string& name, const std::string& filter) {
    const size_t close = filter.find('}');
    const size_t open = filter.rfind('{', close);
    if (close == std::string::npos || open == std::string::npos) return fnmatch(filter.c_str(), name.c_str(), 0) == 0;
    for (size_t begin = open + 1; begin <= close;) {
      const size_t end = filter.find_first_of(",}", begin);
      const std::string alternative = filter.substr(begin, end - begin);
      if (MatchesFilter(name, filter.substr(0, open) + alternative + filter.substr(close + 1))) return true;
      begin = end + 1;
    }
    return false;
  }

  const QueryContext& context_;
  std::optional<std::string> name_filter_;
  std::optional<std::string> base_path_;
  std::optional<int64_t> modified_before_;
  std::optional<int64_t> modified_after_;
  bool is_recursive_;
  std::optional<fs::path> skipped_folder_;
  std::vector<ListedFile> files_;
};

}  // namespace

std::string LocalPath(std::string_view path) {
  if (path.empty()) Fail(kPathNotFound, "The path is empty. Name a file, a folder or a glob.");
  for (const std::string_view prefix : {"file://localhost/", "file:///", "file:/"}) {
    if (path.starts_with(prefix)) return std::string(path.substr(prefix.size() - 1));
  }
  if (path.contains("://")) {
    Fail(kUnsupportedFeature, "Only local files are supported so far, and {} is not one. Use a path on this machine.",
         path);
  }
  return fs::absolute(path).string();
}

std::vector<ListedFile> ListFiles(const ReadRequest& request, const QueryContext& context) {
  const OptionMap options(request.options);
  Lister lister(options, context);
  for (const std::string& path : request.paths) lister.AddPath(LocalPath(path));
  const std::optional<std::string> path = options.Find("path");
  if (path && !std::ranges::contains(request.paths, *path)) lister.AddPath(LocalPath(*path));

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
