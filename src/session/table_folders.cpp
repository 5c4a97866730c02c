#include "session/table_folders.h"

#include <fcntl.h>
#include <re2/re2.h>
#include <sys/file.h>

#include <algorithm>
#include <cstdio>
#include <random>

#include "session/sqlite.h"
#include "sources/folder_commit.h"

namespace firesteel::core {
namespace {

namespace fs = std::filesystem;

/// FNV-1a, which is the same in every build.
uint32_t HashOf(std::string_view name) {
  uint32_t hash = 2166136261U;
  for (const char byte : name) hash = (hash ^ static_cast<uint8_t>(byte)) * 16777619U;
  return hash;
}

/// Catalogs that share a folder have different locks, so each knows its own drafts by this.
std::string DraftPrefix(const fs::path& parent, const fs::path& lock_file) {
  return Format(".firesteel-table-{:08x}-", HashOf(lock_file.lexically_relative(parent).string()));
}

/// None if it cannot be listed.
std::vector<fs::directory_entry> EntriesOf(const fs::path& folder) {
  std::vector<fs::directory_entry> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    entries.push_back(*entry);
  }
  return entries;
}

bool HoldsOnlyWrittenFiles(const fs::path& folder) {
  return std::ranges::all_of(EntriesOf(folder), [](const fs::directory_entry& entry) {
    const std::string name = entry.path().filename().string();
    std::error_code ignored;
    if (name.starts_with(".firesteel-")) return true;
    if (entry.is_directory(ignored)) return name.contains('=') && HoldsOnlyWrittenFiles(entry.path());
    return name.starts_with("part-") || name == "_SUCCESS" || name.ends_with(".crc");
  });
}

fs::path Discarded(fs::path folder) {
  return folder.replace_filename(".firesteel-dropped-" + folder.filename().string());
}

/// In one step, and not while it is being listed, so that no query finds only some of its files.
void Discard(const fs::path& folder) {
  std::error_code ignored;
  fs::remove_all(Discarded(folder), ignored);
  const FolderLock lock(folder, LOCK_EX);
  fs::rename(folder, Discarded(folder), ignored);
}

}  // namespace

/// Each folder has a byte of the file.
WriteLock TableFolders::TryToLock(const fs::path& folder) const {
  std::FILE* const file = std::fopen(lock_file.c_str(), "ae");
  if (file == nullptr) FailToWrite("open", lock_file);
  WriteLock lock(file, std::fclose);
  const off_t start = HashOf((folder.parent_path().filename() / folder.filename()).string());
  const struct flock byte{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = start, .l_len = 1};
  if (fcntl(fileno(file), F_OFD_SETLK, &byte) == 0) return lock;
  if (errno != EAGAIN && errno != EACCES) FailToWrite("lock", lock_file);
  return nullptr;
}

TableFolders::Draft TableFolders::NewDraft(const fs::path& parent) const {
  std::error_code reported_on_opening;
  fs::create_directories(lock_file.parent_path(), reported_on_opening);
  std::random_device random;
  Draft draft;
  while (draft.lock == nullptr) {
    draft.folder = parent / Format("{}{:08x}{:08x}", DraftPrefix(parent, lock_file), random(), random());
    draft.lock = TryToLock(draft.folder);
  }
  return draft;
}

void TableFolders::RemoveAbandonedDrafts(const fs::path& parent) const {
  const std::string prefix = DraftPrefix(parent, lock_file);
  for (const fs::directory_entry& entry : EntriesOf(parent)) {
    std::error_code ignored;
    if (entry.path().filename().string().starts_with(prefix) && TryToLock(entry) != nullptr) {
      fs::remove_all(entry, ignored);
    }
  }
}

bool TableFolders::CanOwn(const fs::path& folder) const {
  static const RE2 kName(R"(\w+|\.firesteel-table-[\w-]+)");
  static const RE2 kPlaceInWarehouse(R"((\w+\.db/)?[^/]+)");
  if (!RE2::FullMatch(folder.filename().string(), kName)) return false;
  std::error_code ignored;
  if (!fs::exists(folder, ignored)) return true;
  if (!fs::is_directory(folder, ignored)) return false;
  const std::string place = folder.lexically_normal().lexically_relative(warehouse).string();
  const bool is_in_warehouse = place != "." && place != ".." && RE2::FullMatch(place, kPlaceInWarehouse);
  return is_in_warehouse || HoldsOnlyWrittenFiles(folder);
}

void TableFolders::CheckCanOwn(const fs::path& folder) const {
  if (CanOwn(folder)) return;
  Fail(kCannotUseCatalog,
       "The catalog takes {} for a managed table's folder, but it lies outside the warehouse and holds files that no "
       "write left there. Firesteel does not move or delete those. Move them out, or use another catalog.",
       folder.string());
}

void TableFolders::CheckMove(const fs::path& source, const fs::path& target) const {
  if (source.parent_path() != target.parent_path() || source == target) {
    Fail(kCannotUseCatalog, "The catalog is damaged: it would move {} to {}.", source.string(), target.string());
  }
  CheckCanOwn(source);
  CheckCanOwn(target);
}

void TableFolders::Move(const fs::path& source, const fs::path& target) const {
  CheckMove(source, target);
  std::error_code error;
  if (fs::exists(source, error)) {
    Discard(target);
    fs::rename(source, target, error);
  }
  if (error) {
    Fail(kWriteFailed, "Cannot move {} to {}: {}. The next use of the catalog tries again.", source.string(),
         target.string(), error.message());
  }
  fs::remove_all(Discarded(target), error);
}

void TableFolders::Remove(const fs::path& folder) const {
  if (!CanOwn(folder)) return;
  Discard(folder);
  std::error_code ignored;  // Files that cannot be removed must not make the catalog unusable.
  fs::remove_all(Discarded(folder), ignored);
}

}  // namespace firesteel::core
