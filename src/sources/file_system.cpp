#include "sources/file_system.h"

#include <filesystem>
#include <random>

#include "base/file_uri.h"
#include "sources/folder_commit.h"
#include "sources/local_files.h"
#include "sources/stores/connections.h"
#include "sources/stores/stored_input.h"
#include "sources/stores/stored_write.h"

namespace firesteel::core {
namespace {

constexpr std::string_view kDbfsScheme = "dbfs:";

const Setting<std::string> kDbfsRoot{"spark.firesteel.dbfsRoot", ""};

std::string BelowDbfsRoot(std::string_view path, const Settings& settings) {
  std::string root = settings.Get(kDbfsRoot);
  if (root.empty() || root.starts_with(kDbfsScheme)) {
    Fail(kUnsupportedFeature, "To use {}, set {} to the folder or URL that stands for dbfs:/.", path, kDbfsRoot.key());
  }
  if (root.ends_with('/')) root.pop_back();
  return root + std::filesystem::path(Format("/./{}", path.substr(kDbfsScheme.size()))).lexically_normal().string();
}

}  // namespace

std::string FullPath(std::string_view path, const Settings& settings) {
  const std::string mapped = path.starts_with(kDbfsScheme) ? BelowDbfsRoot(path, settings) : std::string(path);
  const std::optional<std::string> url = NormalStoreUrl(mapped);
  return url ? *url : LocalPath(mapped);
}

Location Locate(std::string_view path, std::span<const Option> options, const Settings& settings) {
  Location location{.path = FullPath(path, settings)};
  if (IsUrl(location.path)) location.store = ConnectTo(location.path, options, settings);
  return location;
}

bool Exists(const Location& location, const QueryContext& context) {
  if (location.store != kLocalStore) return HoldsFiles(StoreOf(location.store), location.path, context);
  std::error_code ignored;
  return std::filesystem::exists(location.path, ignored);
}

std::shared_ptr<const InputFile> OpenInputFile(const ListedFile& file) {
  return file.store == kLocalStore ? OpenLocalFile(file) : OpenStoredFile(file);
}

void DeleteFile(const ListedFile& file) {
  if (file.store != kLocalStore) return StoreOf(file.store).Delete(file.path);
  std::error_code error;
  std::filesystem::remove(file.path, error);
  if (error) Fail(kWriteFailed, "Cannot delete {}: {}.", file.path, error.message());
}

std::string NewWriteId() {
  std::random_device random;
  const auto digits = [&] { return random() & 0xFFFFU; };
  return Format("{:08x}-{:04x}-8{:03x}-{:04x}-{:04x}{:08x}", random(), digits(), digits() >> 4U,
                0x8000U | (digits() >> 2U), digits(), random());
}

/// The name is like part-00000-xxxxxxxx-xxxx-8xxx.
bool HoldsWriteId(std::string_view file_name) {
  constexpr std::string_view kPrefix = "part-";
  constexpr size_t kBeforeVersion = 14;
  const size_t dash = file_name.find('-', kPrefix.size());
  return file_name.starts_with(kPrefix) && dash < file_name.size() && dash + kBeforeVersion < file_name.size() &&
         file_name.substr(dash + kBeforeVersion).starts_with("-8");
}

std::unique_ptr<StagedWrite> StageWrite(const Location& folder, Publication publication, const std::string& id,
                                        const QueryContext& context) {
  if (folder.store == kLocalStore) return StageLocalWrite(folder.path, publication, id);
  return StageStoredWrite(folder, publication, id, context);
}

}  // namespace firesteel::core
