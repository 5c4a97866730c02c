#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>

#include "base/memory.h"
#include "base/settings.h"

namespace firesteel::core {

/// Folders separated by commas, of which the first is used. If it is empty, the system's temporary folder is.
inline const Setting<std::string> kLocalFolders{"spark.local.dir", ""};

/// A file without a name, so no other process can open it, and it is gone when this one ends, however that happens.
/// It is created by the first write. Thread-safe.
class ScratchFile {
 public:
  explicit ScratchFile(const Settings& settings);
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile();

  /// Gives the offset of the bytes. It takes no memory from the budget.
  uint64_t Append(const Buffer& bytes);

  Buffer Read(uint64_t offset, size_t size) const;

 private:
  void Create();
  uint64_t Reserve(size_t bytes);
  [[noreturn]] void FailTo(std::string_view action) const;

  const std::string folder_;
  std::mutex reserving_;
  int descriptor_ = -1;
  uint64_t size_ = 0;
};

}  // namespace firesteel::core
