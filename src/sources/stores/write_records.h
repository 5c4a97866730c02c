#pragma once

#include <chrono>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "sources/stores/object_store.h"

// A store cannot rename, so a write puts its files straight where they stay, between two records in the folder:
//
//   1. .firesteel-begin-ID, which hides the files that have ID in their names. It is renewed while the write runs.
//   2. The files.
//   3. .firesteel-commit-ID, which shows them, and hides the old files that it lists. This one request is the commit.
//   4. The old files go, _SUCCESS comes, and the records go, in their order. Whoever finds a commit may do this.
namespace firesteel::core {

struct WriteRecord {
  std::string folder;
  std::string id;
  std::chrono::seconds lease = std::chrono::hours(1);  ///< Unless it is renewed for this long, the write is dead.
  bool has_plain_names = false;                        ///< It also owns the folder's files like part-00000.
  std::set<StoredEntry> replaced;                      ///< Known at the commit.

  std::string BeginPath() const;
  std::string CommitPath() const;
  bool Owns(const std::string& path) const;

  /// Not if it has been put again since.
  bool Replaces(const StoredEntry& file) const;
};

bool IsRecordName(std::string_view name);

/// Like part-00000 or part-00000.gz.
bool IsPlainPartName(std::string_view name);

void PutBegin(ObjectStore& store, const WriteRecord& write);
void PutCommit(ObjectStore& store, const WriteRecord& write);

/// Step 4. `replaced` are those of the old files that are still there.
void FinishCommit(ObjectStore& store, const WriteRecord& write, std::span<const std::string> replaced);

/// Removes `files` and the records of a write that will never commit.
void Discard(ObjectStore& store, const WriteRecord& write, std::span<const std::string> files);

/// The writes whose records a listing has shown.
class PendingWrites {
 public:
  /// Reads the records among `entries`. Throws if one has a later format version.
  void Add(ObjectStore& store, std::span<const StoredEntry> entries);

  /// False if a record went between the listing and its reading.
  bool is_current() const { return is_current_; }

  bool empty() const { return open_.empty() && committed_.empty(); }
  size_t OpenCount() const { return open_.size(); }

  bool Hides(const StoredEntry& file) const;

  /// Does step 4 for those that have committed, as far as the store allows.
  void TryToFinishCommits(ObjectStore& store) const;

  /// Discards, and forgets, those whose lease ended before `now_nanos` by the store's clock.
  void DiscardDead(ObjectStore& store, int64_t now_nanos);

 private:
  struct OpenWrite {
    WriteRecord record;
    int64_t renewed_nanos;
  };

  std::map<std::string, OpenWrite> open_;
  std::map<std::string, WriteRecord> committed_;
  bool is_current_ = true;
};

}  // namespace firesteel::core
