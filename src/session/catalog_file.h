#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>

#include "session/sqlite.h"
#include "session/table_folders.h"

namespace firesteel::core {

/// The SQLite file of a catalog, for one thread at a time. Its table `objects` has a row for each database, table and
/// function. A commit that changes folders lists them in `folder_moves`, and whoever finds rows there does that work
/// before anything else, so the folders follow the catalog even if the process that committed was killed.
class CatalogFile {
 public:
  /// No file is touched yet. With an empty path none ever is. `folders` outlives this.
  CatalogFile(std::filesystem::path path, const TableFolders& folders) : path_(std::move(path)), folders_(folders) {}

  /// An empty catalog in memory stands in while there is no file.
  Sqlite& ForReading();

  /// Creates the file if need be, runs `change` on it in a transaction, and then moves the folders.
  template <typename Change>
  void Write(const Change& change) {
    Sqlite& sql = ForWriting();
    bool is_done = false;
    do {
      sql.InTransaction([&] {
        is_done = !HasMoves(sql);
        if (is_done) change(sql);
      });
      FinishMoves(sql);
    } while (!is_done);
  }

  /// Within Write: once it has committed, `target` is removed, and `source`, unless that is empty, takes its place.
  void MoveFolder(Sqlite& sql, const std::string& source, const std::string& target) const;

  /// Within Write. A file keeps the oldest version that says all that it holds, so older engines can share it until
  /// then.
  static void RaiseVersion(Sqlite& sql, int version);

  /// A folder beneath the file's own is recorded relative to it, so that a warehouse can be copied or moved.
  std::string ToRecorded(const std::string& folder) const;
  std::string FromRecorded(const std::string& folder) const;

  const std::filesystem::path& path() const { return path_; }

 private:
  Sqlite& ForWriting();
  Sqlite& Empty();
  bool OpenIfPresent();
  bool HasContents(Sqlite& sql) const;
  static bool HasMoves(Sqlite& sql);
  void FinishMoves(Sqlite& sql) const;

  std::filesystem::path path_;
  const TableFolders& folders_;
  std::optional<Sqlite> in_memory_;
  std::optional<Sqlite> on_disk_;
  ino_t inode_ = 0;
};

}  // namespace firesteel::core
