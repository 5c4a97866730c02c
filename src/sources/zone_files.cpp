#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>

// The ORC library finds its time zone files through TZDIR, and the packages bring some. The variable is set while this
// library loads, since that is not safe once threads run.
namespace firesteel::core {
namespace {

[[gnu::constructor]] void UsePackagedZoneFiles() {
  Dl_info self{};
  if (dladdr(reinterpret_cast<const void*>(&UsePackagedZoneFiles), &self) == 0) return;
  std::error_code missing;
  const auto folder =
      std::filesystem::canonical(std::filesystem::path(self.dli_fname).parent_path() / "../share/zoneinfo", missing);
  if (!missing) setenv("TZDIR", folder.c_str(), /*replace=*/0);
}

}  // namespace
}  // namespace firesteel::core
