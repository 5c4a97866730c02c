#include "sources/file_system.h"

#include <filesystem>
#include <random>

#include "sources/folder_commit.h"
#include "sources/local_files.h"

namespace firesteel::core {

std::string FullPath(std::string_view path, const Settings& /*settings*/) { return LocalPath(path); }

Location Locate(std::string_view path, std::span<const Option> /*options*/, const Settings& settings) {
  return {.path = FullPath(path, settings)};
}

bool Exists(const Location& location, const QueryContext& /*context*/) {
  std::error_code ignored;
  return std::filesystem::exists(location.path, ignored);
}

std::shared_ptr<const InputFile> OpenInputFile(const ListedFile& file) { return OpenLocalFile(file); }

std::string NewWriteId() {
  std::random_device random;
  const auto digits = [&] { return random() & 0xFFFFU; };
  return Format("{:08x}-{:04x}-{:04x}-{:04x}-{:04x}{:08x}", random(), digits(), digits(), digits(), digits(), random());
}

std::unique_ptr<StagedWrite> StageWrite(const Location& folder, Publication publication, const std::string& id,
                                        const QueryContext& /*context*/) {
  return StageLocalWrite(folder.path, publication, id);
}

}  // namespace firesteel::core
