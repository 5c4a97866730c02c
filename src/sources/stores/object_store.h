#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sources/file_system.h"

namespace firesteel::core {

/// Not a fault of a file, so ignoreCorruptFiles never hides it.
inline constexpr ErrorClass kStoreFailed{"STORE_REQUEST_FAILED", "58030"};
inline constexpr ErrorClass kStoreRefused{"STORE_ACCESS_DENIED", "42501"};

/// How many requests one listing, file or write has under way at most.
inline constexpr size_t kParallelRequests = 16;

struct StoredEntry {
  std::string path;
  bool is_folder = false;
  uint64_t size = 0;
  int64_t modified_nanos = 0;

  auto operator<=>(const StoredEntry&) const = default;
};

enum class Depth : uint8_t { kChildren, kAll };

/// One bucket or container. Paths are URLs that do not end in a slash. Each call waits for the network. Thread-safe.
class ObjectStore {
 public:
  virtual ~ObjectStore() = default;

  virtual std::optional<StoredEntry> Stat(const std::string& path) = 0;

  /// Nothing if there is no such folder.
  virtual std::vector<StoredEntry> List(const std::string& folder, Depth depth) = 0;

  /// Each read of the result is a request. Throws if the object is gone or has another size.
  virtual std::unique_ptr<InputFile> Open(const std::string& path, uint64_t size) = 0;

  /// Replaces any object of that name. Write it in pieces of kUploadBytes.
  virtual std::unique_ptr<FileWriter> Create(const std::string& path) = 0;

  /// Within the store, so no bytes pass through this process.
  virtual void Copy(const std::string& from, const std::string& to) = 0;

  /// It need not exist.
  virtual void Delete(const std::string& path) = 0;

  static constexpr size_t kUploadBytes = size_t{10} << 20U;
};

enum class StoreKind : uint8_t { kS3, kGoogle, kAzure, kHadoop };

struct StoreAddress {
  StoreKind kind;
  std::string scheme;
  std::string authority;         ///< The bucket, container@host or host:port.
  std::vector<Option> settings;  ///< Hadoop's, such as fs.s3a.endpoint. The last of a key counts.
};

/// The stores' clients are large, so they are a library of their own, which has one of these as `extern "C"
/// kFiresteelStores`.
struct StoreModule {
  std::unique_ptr<ObjectStore> (*connect)(const StoreAddress& address);
};

}  // namespace firesteel::core
