#pragma once

#include <condition_variable>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <variant>

#include "scheduler/block_set.h"
#include "scheduler/cluster/messages.h"

// Broadcasts and shipped files. An executor pulls them from the driver in pieces, when a task first needs them.
namespace firesteel::core {

/// The driver's side. Thread-safe.
class BlobSource {
 public:
  struct Contents {
    size_t size = 0;
    std::function<Buffer()> get;
  };

  int64_t Add(Contents contents);

  /// Gives the executors that have asked for it.
  std::set<ExecutorId> Remove(int64_t id);

  /// Requires that it was added, and is still there.
  Contents Find(int64_t id) const;

  messages::BlobPiece Read(const messages::BlobRequest& request, ExecutorId reader);

  /// Looks at the ShippedFiles again. The message is a new one only if they have changed.
  Message ListFiles();

 private:
  struct FileVersion {
    std::string name;
    uintmax_t size = 0;
    std::filesystem::file_time_type modified;
    auto operator<=>(const FileVersion&) const = default;
  };

  mutable std::mutex mutex_;
  std::map<int64_t, std::variant<Contents, std::filesystem::path>> blobs_;
  std::map<int64_t, std::set<ExecutorId>> readers_;
  int64_t next_id_ = 0;
  std::map<FileVersion, int64_t> files_;
  Message manifest_;
};

/// An executor's side. Thread-safe.
class BlobCache {
 public:
  explicit BlobCache(Peers& peers) : peers_(peers) {}

  Buffer Get(int64_t id, const QueryContext& context);
  void Free(int64_t id);
  void OnPiece(messages::BlobPiece piece);

  void SetManifest(messages::Manifest manifest);

  /// Brings the copies of the ShippedFiles up to date.
  void CopyFiles(const QueryContext& context);

 private:
  struct Entry {
    std::timed_mutex pulling;
    BlockSet::Lease bytes;
  };

  using TakePiece = std::function<void(uint64_t offset, const messages::BlobPiece& piece)>;

  /// Gives false if the driver no longer has it.
  bool Pull(int64_t id, const QueryContext& context, const TakePiece& take);
  messages::BlobPiece Ask(int64_t id, uint64_t offset, const QueryContext& context);
  void CopyFile(const messages::Manifest::File& file, const std::filesystem::path& target, const QueryContext& context);

  Peers& peers_;

  std::mutex mutex_;
  std::condition_variable answered_;
  std::map<int64_t, std::shared_ptr<Entry>> entries_;
  std::map<int64_t, std::optional<messages::BlobPiece>> requests_;
  int64_t next_request_ = 0;
  std::shared_ptr<const messages::Manifest> manifest_;

  std::timed_mutex copying_;  ///< Guards what follows.
  std::shared_ptr<const messages::Manifest> copied_manifest_;
  std::map<std::string, int64_t> copies_;  ///< The blob of each file that is there.
};

}  // namespace firesteel::core
