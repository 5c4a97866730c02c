#include "scheduler/storage_level.h"

#include <map>

#include "base/error.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kInvalidStorageLevel{"INVALID_STORAGE_LEVEL", "22023", ErrorKind::kIllegalArgument};

}  // namespace

std::string StorageLevel::ToString() const {
  return Format("{}{}{}{} {}x Replicated", use_disk ? "Disk " : "", use_memory ? "Memory " : "",
                use_off_heap ? "OffHeap " : "", deserialized ? "Deserialized" : "Serialized", replication);
}

StorageLevel ParseStorageLevel(std::string_view name) {
  static const std::map<std::string, StorageLevel> kLevels = {
      {"NONE", kNotStored},
      {"DISK_ONLY", kDiskOnly},
      {"DISK_ONLY_2", {.use_memory = false, .deserialized = false, .replication = 2}},
      {"DISK_ONLY_3", {.use_memory = false, .deserialized = false, .replication = 3}},
      {"MEMORY_ONLY", {.use_disk = false}},
      {"MEMORY_ONLY_2", {.use_disk = false, .replication = 2}},
      {"MEMORY_ONLY_SER", {.use_disk = false, .deserialized = false}},
      {"MEMORY_ONLY_SER_2", {.use_disk = false, .deserialized = false, .replication = 2}},
      {"MEMORY_AND_DISK", {}},
      {"MEMORY_AND_DISK_2", {.replication = 2}},
      {"MEMORY_AND_DISK_SER", {.deserialized = false}},
      {"MEMORY_AND_DISK_SER_2", {.deserialized = false, .replication = 2}},
      {"OFF_HEAP", {.use_off_heap = true, .deserialized = false}},
  };
  const auto found = kLevels.find(AsciiUpper(name));
  if (found == kLevels.end()) {
    Fail(kInvalidStorageLevel, "'{}' is no storage level. Use MEMORY_AND_DISK, MEMORY_ONLY or DISK_ONLY.", name);
  }
  return found->second;
}

}  // namespace firesteel::core
