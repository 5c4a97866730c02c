#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"
#include "sources/file_system.h"

// A write goes to a hidden folder, and is then published in one step. A new or overwritten folder is renamed into
// place. Files for a folder that stays are renamed, all together, to an intent folder inside it and moved on from
// there; whoever next finds an intent folder finishes that work.
namespace firesteel::core {

inline constexpr ErrorClass kWriteFailed{"TASK_WRITE_FAILED", "58030"};

/// Throws kWriteFailed with errno's text.
[[noreturn]] void FailToWrite(std::string_view action, const std::filesystem::path& path);

[[noreturn]] void FailPathExists(const std::string& path);

/// Holds an advisory lock on a folder, if it can be opened. The lock dies with the process.
class FolderLock {
 public:
  /// `operation` is flock's.
  FolderLock(const std::filesystem::path& folder, int operation);
  FolderLock(FolderLock&& other) noexcept;
  ~FolderLock();

  bool is_held() const { return is_held_; }

  /// Whether `path` still names the folder that was opened.
  bool IsAt(const std::filesystem::path& path) const;

 private:
  int descriptor_;
  bool is_held_ = false;
};

/// Finishes any interrupted commit in `folder`, and keeps new ones out for as long as the result lives.
FolderLock LockForListing(const std::filesystem::path& folder);

/// Unless it is published, the hidden folder is removed; one that a killed process left is removed by the next write in
/// the same place.
std::unique_ptr<StagedWrite> StageLocalWrite(const std::filesystem::path& target, Publication publication,
                                             const std::string& id);

}  // namespace firesteel::core
