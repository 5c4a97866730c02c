#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "scheduler/stored_table.h"

namespace firesteel::core {

/// The locks on the folders of one catalog's managed tables, and the only way in which such a folder is moved or
/// deleted.
struct TableFolders {
  /// A hidden folder, which does not exist yet, and the lock that tells others that it is in use.
  struct Draft {
    std::filesystem::path folder;
    WriteLock lock;
  };

  std::filesystem::path warehouse;
  std::filesystem::path lock_file;

  /// nullptr if someone else has the lock. It goes with a killed process.
  WriteLock TryToLock(const std::filesystem::path& folder) const;

  Draft NewDraft(const std::filesystem::path& parent) const;

  /// Removes those that killed processes left. Call it only while no commit has moves outstanding, or can add any.
  void RemoveAbandonedDrafts(const std::filesystem::path& parent) const;

  /// Whether a managed table can own all of it: it is at a table's place in the warehouse, or it holds nothing but what
  /// a write leaves. The catalog's file has no say in this, since it may be damaged or someone else's.
  bool CanOwn(const std::filesystem::path& folder) const;
  void CheckCanOwn(const std::filesystem::path& folder) const;

  /// Throws unless `source` may take the place of `target`.
  void CheckMove(const std::filesystem::path& source, const std::filesystem::path& target) const;

  /// These two can be repeated after an interruption. A folder that no table can own is not removed.
  void Move(const std::filesystem::path& source, const std::filesystem::path& target) const;
  void Remove(const std::filesystem::path& folder) const;
};

}  // namespace firesteel::core
