#include "sources/folder_commit.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <optional>
#include <system_error>
#include <utility>
#include <vector>

#include "base/file_uri.h"
#include "sources/attempt_files.h"
#include "sources/local_files.h"

namespace firesteel::core {
namespace {

namespace fs = std::filesystem;

constexpr ErrorClass kPathExists{"PATH_ALREADY_EXISTS", "42K04", ErrorKind::kAnalysis};

constexpr std::string_view kStagingPrefix = ".firesteel-staging-";
constexpr std::string_view kAddPrefix = ".firesteel-add-";
constexpr std::string_view kReplacePrefix = ".firesteel-replace-";

std::vector<fs::path> Entries(const fs::path& folder, std::string_view prefix = "") {
  std::vector<fs::path> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().filename().string().starts_with(prefix)) entries.push_back(entry.path());
  }
  return entries;
}

bool HasSubfolder(const fs::path& folder) {
  return std::ranges::any_of(Entries(folder), [](const fs::path& entry) { return fs::is_directory(entry); });
}

/// Moves all that `from` holds into `to`. It can be repeated after an interruption, since whatever has been dealt with
/// is no longer in `from`.
void MoveInto(const fs::path& from, const fs::path& to, bool replaces_leaves) {
  for (const fs::path& entry : Entries(from)) {
    const fs::path destination = to / entry.filename();
    if (!fs::is_directory(entry) || !fs::exists(destination)) {
      fs::rename(entry, destination);
    } else if (replaces_leaves && !fs::is_empty(entry) && !HasSubfolder(entry)) {
      fs::remove_all(destination);
      fs::rename(entry, destination);
    } else {
      MoveInto(entry, destination, replaces_leaves);
    }
  }
  fs::remove(from);
}

/// Requires the folder's exclusive lock.
void FinishIntents(const fs::path& folder) {
  for (const fs::path& intent : Entries(folder, kAddPrefix)) MoveInto(intent, folder, false);
  for (const fs::path& intent : Entries(folder, kReplacePrefix)) MoveInto(intent, folder, true);
}

template <typename Work>
void WithFileErrors(const fs::path& folder, const Work& work) {
  try {
    work();
  } catch (const fs::filesystem_error& error) {
    Fail(kWriteFailed, "Cannot change the folder {}: {}: {}.", folder.string(), error.path1().string(),
         error.code().message());
  }
}

bool HasIntent(const fs::path& folder) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (name.starts_with(kAddPrefix) || name.starts_with(kReplacePrefix)) return true;
  }
  return false;
}

bool Rename(const fs::path& from, const fs::path& to, unsigned flags) {
  return renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), flags) == 0;
}

class StagedFolder final : public StagedWrite, public TakesAttempts {
 public:
  StagedFolder(const fs::path& target, Publication publication, std::string id)
      : publication_(publication), id_(std::move(id)) {
    WithFileErrors(target, [&] {
      target_ = fs::weakly_canonical(target);
      if (!target_.has_filename()) target_ = target_.parent_path();
      syncs_ = publication != Publication::kAdd && fs::exists(target_);
      const fs::path home = keeps_target() ? target_ : target_.parent_path();
      fs::create_directories(home);

      // The lock on `home` keeps others from taking the new folder for an abandoned one before it is locked.
      const FolderLock lock(home, LOCK_EX);
      for (const fs::path& staged : Entries(home, kStagingPrefix)) {
        std::error_code ignored;
        if (FolderLock(staged, LOCK_EX | LOCK_NB).is_held()) fs::remove_all(staged, ignored);
      }
      path_ = home / Format("{}{}", kStagingPrefix, id_);
      fs::create_directory(path_);
      in_use_.emplace(path_, LOCK_SH);
    });
  }
  StagedFolder(const StagedFolder&) = delete;
  StagedFolder& operator=(const StagedFolder&) = delete;

  /// After an exchange, this removes the old data.
  ~StagedFolder() override {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
    if (attempts_in_use_) fs::remove_all(AttemptFolder(), ignored);
  }

  std::unique_ptr<FileWriter> NewFile(const std::string& name) override { return NewLocalFile(path_ / name, syncs_); }

  Place NewPlace() override {
    WithFileErrors(target_, [&] {
      const FolderLock lock(path_.parent_path(), LOCK_EX);
      fs::create_directory(AttemptFolder());
      attempts_in_use_.emplace(AttemptFolder(), LOCK_SH);
    });
    return {.prefix = {AttemptFolder() / "attempt-"}, .syncs = syncs_};
  }

  void Adopt(const std::string& path, const std::string& name) override {
    WithFileErrors(target_, [&] {
      fs::create_directories((path_ / name).parent_path());
      fs::rename(path, path_ / name);
    });
  }

  void Publish() override {
    NewLocalFile(path_ / "_SUCCESS", false)->Finish();
    const FolderLock lock(target_, LOCK_EX);
    // If an overwrite took the staging folder away, later files have made it anew, and it lacks the earlier ones.
    if (!in_use_->IsAt(path_)) {
      Fail(kWriteFailed, "{} was replaced or removed during this write, which changed nothing. Run it again.",
           target_.string());
    }
    if (keeps_target()) return PublishInside();
    if (Rename(path_, target_, RENAME_NOREPLACE)) return;
    if (errno == EINVAL) return PublishByPlainRenames();
    if (errno != EEXIST) FailToWrite("create", target_);
    if (publication_ == Publication::kCreate) FailPathExists(target_);
    if (Rename(path_, target_, RENAME_EXCHANGE)) return;
    if (errno != EINVAL) FailToWrite("replace", target_);
    PublishByPlainRenames();
  }

 private:
  bool keeps_target() const { return publication_ >= Publication::kAdd; }

  /// Beside the staging folder, so that nothing which a late attempt writes is published with that.
  fs::path AttemptFolder() const { return path_.string() + "-attempts"; }

  /// For a file system, such as NFS, whose renames take no flags. No write ever removes a folder that was set aside by
  /// another, so a process that is killed between the two renames leaves the old data there.
  void PublishByPlainRenames() {
    if (Rename(path_, target_, 0)) return;
    if (errno != EEXIST && errno != ENOTEMPTY && errno != ENOTDIR) FailToWrite("create", target_);
    if (publication_ == Publication::kCreate) FailPathExists(target_);
    const fs::path aside = target_.parent_path() / Format(".firesteel-old-{}", id_);
    WithFileErrors(target_, [&] {
      fs::rename(target_, aside);
      try {
        fs::rename(path_, target_);
      } catch (const fs::filesystem_error&) {
        fs::rename(aside, target_);
        throw;
      }
    });
    std::error_code ignored;
    fs::remove_all(aside, ignored);
  }

  void PublishInside() {
    WithFileErrors(target_, [&] {
      FinishIntents(target_);
      fs::rename(path_, target_ / Format("{}{}", publication_ == Publication::kAdd ? kAddPrefix : kReplacePrefix, id_));
      FinishIntents(target_);
    });
  }

  fs::path target_;
  Publication publication_;
  std::string id_;
  bool syncs_ = false;  ///< Old data is about to go, so the new must survive a power cut.
  fs::path path_;
  std::optional<FolderLock> in_use_;
  std::optional<FolderLock> attempts_in_use_;
};

}  // namespace

void FailToWrite(std::string_view action, const fs::path& path) {
  Fail(kWriteFailed, "Cannot {} {}: {}. No data was changed.", action, path.string(),
       std::generic_category().message(errno));
}

void FailPathExists(const std::string& path) {
  Fail(kPathExists, "Path {} already exists. Set the mode to \"overwrite\" or \"append\".", ShortFileUri(path));
}

FolderLock::FolderLock(const fs::path& folder, int operation)
    : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  do {
    is_held_ = descriptor_ >= 0 && flock(descriptor_, operation) == 0;
  } while (descriptor_ >= 0 && !is_held_ && errno == EINTR);
}

FolderLock::FolderLock(FolderLock&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), is_held_(other.is_held_) {}

FolderLock::~FolderLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool FolderLock::IsAt(const fs::path& path) const {
  struct stat opened{};
  struct stat named{};
  return fstat(descriptor_, &opened) == 0 && stat(path.c_str(), &named) == 0 && opened.st_dev == named.st_dev &&
         opened.st_ino == named.st_ino;
}

FolderLock LockForListing(const fs::path& folder) {
  while (true) {
    if (FolderLock shared(folder, LOCK_SH); !HasIntent(folder)) return shared;
    const FolderLock exclusive(folder, LOCK_EX);
    WithFileErrors(folder, [&] { FinishIntents(folder); });
  }
}

std::unique_ptr<StagedWrite> StageLocalWrite(const fs::path& target, Publication publication, const std::string& id) {
  return std::make_unique<StagedFolder>(target, publication, id);
}

}  // namespace firesteel::core
