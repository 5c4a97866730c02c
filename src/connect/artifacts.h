#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "base/memory.h"

namespace firesteel::core {

/// The files that a client has sent to its session. They lie in a folder that only this user can read, which goes with
/// the session. Thread-safe.
class Artifacts {
 public:
  /// One artifact on its way in. It is discarded unless it is committed.
  class Upload {
   public:
    virtual ~Upload() = default;
    virtual void Append(std::string_view bytes) = 0;
    virtual void Commit() = 0;
  };

  Artifacts() = default;
  Artifacts(const Artifacts&) = delete;
  Artifacts& operator=(const Artifacts&) = delete;
  ~Artifacts();

  /// Made when it is first asked for. Artifacts lie in it under their names: pyfiles/NAME, files/NAME, cache/HASH,
  /// and archives/NAME or archives/NAME#FOLDER, still packed.
  std::string folder();

  /// Throws unless `name` is a relative path that stays below one of the folders for artifacts.
  std::unique_ptr<Upload> StartUpload(std::string_view name);

  bool Contains(std::string_view name);

  /// The bytes that were sent as cache/HASH: a large local relation, or a part of one.
  std::optional<Buffer> ReadCached(std::string_view hash);

  void CopyFrom(Artifacts& other);

 private:
  std::mutex mutex_;
  std::string folder_;
};

}  // namespace firesteel::core
