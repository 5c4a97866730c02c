#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "sources/file_listing.h"

// How every format reaches its bytes, on this machine or in an object store. ListFiles finds the files.
namespace firesteel::core {

/// A place, and the connection that reaches it.
struct Location {
  std::string path;  ///< An absolute local path, or a URL.
  StoreId store = kLocalStore;
};

/// The absolute local path or the URL that `path` stands for.
std::string FullPath(std::string_view path, const Settings& settings);

/// `options` are those of a reader or writer. They may hold a store's settings, and outrank the session's.
Location Locate(std::string_view path, std::span<const Option> options, const Settings& settings);

/// Whether there is a file or a folder. In a store, an empty folder does not count.
bool Exists(const Location& location, const QueryContext& context);

struct ByteRange {
  uint64_t offset = 0;
  uint64_t size = 0;
};

/// An open file. Thread-safe.
class InputFile {
 public:
  virtual ~InputFile() = default;

  /// Fills `bytes`, which must end within the listed size.
  virtual void Read(uint64_t offset, std::span<char> bytes) const = 0;

  /// Says that these ranges are about to be read. A store fetches them in few requests at once, and keeps them for as
  /// long as the result lives, which must not be longer than the file does.
  [[nodiscard]] virtual std::shared_ptr<const void> Prefetch(std::span<const ByteRange> /*ranges*/) const {
    return nullptr;
  }
};

/// Throws if the file is gone, or its size is not the listed one.
std::shared_ptr<const InputFile> OpenInputFile(const ListedFile& file);

void DeleteFile(const ListedFile& file);

/// A new file. Belongs to one thread. A write may have any number of them under way.
class FileWriter {
 public:
  virtual ~FileWriter() = default;
  virtual void Write(std::string_view bytes) = 0;
  virtual void Finish() = 0;
};

enum class Publication : uint8_t {
  kCreate,             ///< Fails if the target exists.
  kReplace,            ///< The whole target.
  kAdd,                ///< Beside the target's files.
  kReplacePartitions,  ///< Only the partition folders that were written.
};

/// The files of one write to a folder. Readers see all of them or, until they are published, none.
class StagedWrite {
 public:
  /// Discards what was not published.
  virtual ~StagedWrite() = default;

  /// `name` is relative to the folder. It holds the write's id, or is like part-00000 in a folder that is created.
  /// Thread-safe. The result must not outlive this.
  virtual std::unique_ptr<FileWriter> NewFile(const std::string& name) = 0;

  /// Adds _SUCCESS. Every file must be finished.
  virtual void Publish() = 0;
};

/// A UUID of version 8, which tells Firesteel's files from Spark's.
std::string NewWriteId();
bool HoldsWriteId(std::string_view file_name);

/// `context` outlives the result.
std::unique_ptr<StagedWrite> StageWrite(const Location& folder, Publication publication, const std::string& id,
                                        const QueryContext& context);

}  // namespace firesteel::core
