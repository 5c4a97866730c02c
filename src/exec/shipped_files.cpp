#include "exec/shipped_files.h"

#include <cstdlib>
#include <mutex>
#include <utility>

namespace firesteel::core {
namespace {

struct Registry {
  std::mutex mutex;
  std::map<std::string, std::filesystem::path> paths;
};

/// Never destroyed, since sessions may outlive any other static.
Registry& Shipped() {
  static auto* const kShipped = new Registry;
  return *kShipped;
}

}  // namespace

std::optional<std::filesystem::path> ContextFolder() {
  const char* folder = std::getenv(kContextFolderVariable);  // NOLINT(concurrency-mt-unsafe): the engine sets none.
  return folder == nullptr ? std::nullopt : std::optional<std::filesystem::path>(folder);
}

ShippedFiles::ShippedFiles(std::string name, std::filesystem::path path) : name_(std::move(name)) {
  const std::scoped_lock lock(Shipped().mutex);
  Shipped().paths.insert_or_assign(name_, std::move(path));
}

ShippedFiles::~ShippedFiles() {
  const std::scoped_lock lock(Shipped().mutex);
  Shipped().paths.erase(name_);
}

std::map<std::string, std::filesystem::path> ShippedFiles::All() {
  const std::scoped_lock lock(Shipped().mutex);
  return Shipped().paths;
}

std::optional<std::filesystem::path> ShippedFiles::FindCopy(std::string_view name, const Settings& settings) {
  const std::optional<std::string> folder = settings.Find(kExecutorFolderKey);
  if (!folder.has_value()) return std::nullopt;
  return std::filesystem::path(*folder) / "shipped" / name;
}

}  // namespace firesteel::core
