#include "session/catalog_file.h"

#include <sys/stat.h>

#include "formats/numbers.h"

namespace firesteel::core {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kApplicationId = "1179866188";  // "FSTL"
constexpr int kNewestVersion = 2;

void Initialize(Sqlite& sql) {
  sql.Run(Format("PRAGMA application_id = {}", kApplicationId).c_str());
  sql.Run("PRAGMA user_version = 1");
  sql.Run(
      "CREATE TABLE objects (kind TEXT, database TEXT, name TEXT, definition TEXT NOT NULL, folder TEXT UNIQUE, "
      "PRIMARY KEY (kind, database, name))");
  sql.Run("CREATE TABLE folder_moves (source TEXT NOT NULL, target TEXT NOT NULL)");
  sql.Run("INSERT INTO objects VALUES ('database', '', 'default', ?, NULL)",
          {R"({"comment":"default database","properties":{},"location":""})"});
}

}  // namespace

Sqlite& CatalogFile::ForReading() {
  if (!OpenIfPresent() || !HasContents(*on_disk_)) return Empty();
  FinishMoves(*on_disk_);
  return *on_disk_;
}

Sqlite& CatalogFile::ForWriting() {
  if (path_.empty()) return Empty();
  if (!OpenIfPresent()) {
    std::error_code error;
    fs::create_directories(path_.parent_path(), error);
    if (error)
      Fail(kCannotUseCatalog, "The folder of the catalog {} cannot be made: {}.", path_.string(), error.message());
    on_disk_.emplace(path_.string());
  }
  if (!HasContents(*on_disk_)) {
    on_disk_->InTransaction([&] {
      if (!HasContents(*on_disk_)) Initialize(*on_disk_);
    });
  }
  return *on_disk_;
}

Sqlite& CatalogFile::Empty() {
  if (!in_memory_.has_value()) Initialize(in_memory_.emplace(":memory:"));
  return *in_memory_;
}

/// The file may have been deleted or replaced since it was opened.
bool CatalogFile::OpenIfPresent() {
  struct stat status{};
  if (stat(path_.c_str(), &status) != 0) {
    if (errno != ENOENT) {
      Fail(kCannotUseCatalog, "The catalog {} cannot be reached: {}.", path_.string(),
           std::generic_category().message(errno));
    }
    on_disk_.reset();
    return false;
  }
  if (!on_disk_.has_value() || status.st_ino != inode_) on_disk_.emplace(path_.string());
  inode_ = status.st_ino;
  return true;
}

/// Throws unless the file is empty or a catalog of a known version.
bool CatalogFile::HasContents(Sqlite& sql) const {
  const Sqlite::Rows header = sql.Run(
      "SELECT application_id, user_version, EXISTS (SELECT * FROM sqlite_schema) "
      "FROM pragma_application_id, pragma_user_version");
  const std::string& application = header.at(0).at(0);
  const std::string& version = header.at(0).at(1);
  if (application == "0" && version == "0" && header.at(0).at(2) == "0") return false;
  if (application != kApplicationId) {
    Fail(kCannotUseCatalog, "{} is not a Firesteel catalog. Name another file in spark.firesteel.catalog.path.",
         path_.string());
  }
  if (ParseInteger(version) < 1 || ParseInteger(version) > kNewestVersion) {
    Fail(kCannotUseCatalog, "The catalog {} has format version {}, and this Firesteel reads up to {}. Upgrade it.",
         path_.string(), version, kNewestVersion);
  }
  return true;
}

void CatalogFile::RaiseVersion(Sqlite& sql, int version) {
  if (ParseInteger(sql.Run("PRAGMA user_version").at(0).at(0)) >= version) return;
  sql.Run(Format("PRAGMA user_version = {}", version).c_str());
}

void CatalogFile::MoveFolder(Sqlite& sql, const std::string& source, const std::string& target) const {
  if (!source.empty()) folders_.CheckMove(source, target);
  sql.Run("INSERT INTO folder_moves VALUES (?, ?)", {ToRecorded(source), ToRecorded(target)});
}

bool CatalogFile::HasMoves(Sqlite& sql) { return !sql.Run("SELECT 1 FROM folder_moves LIMIT 1").empty(); }

void CatalogFile::FinishMoves(Sqlite& sql) const {
  if (!HasMoves(sql)) return;
  sql.InTransaction([&] {
    for (const auto& move : sql.Run("SELECT source, target FROM folder_moves ORDER BY rowid")) {
      const fs::path target = FromRecorded(move[1]);
      move[0].empty() ? folders_.Remove(target) : folders_.Move(FromRecorded(move[0]), target);
    }
    sql.Run("DELETE FROM folder_moves");
  });
}

std::string CatalogFile::ToRecorded(const std::string& folder) const {
  const std::string home = (path_.parent_path() / "").string();
  return folder.starts_with(home) ? folder.substr(home.size()) : folder;
}

std::string CatalogFile::FromRecorded(const std::string& folder) const {
  return folder.empty() ? folder : (path_.parent_path() / folder).string();
}

}  // namespace firesteel::core
