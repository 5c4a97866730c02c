#include "session/path_caching.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "plan/plan_identity.h"
#include "plan/table.h"
#include "scheduler/plan_cache.h"

namespace firesteel::core {

std::string AsFolder(std::string_view path) {
  constexpr std::string_view kScheme = "file:";
  if (path.starts_with(kScheme)) path.remove_prefix(kScheme.size());
  if (path.contains(":/") && !path.starts_with('/')) return std::string(path) + (path.ends_with('/') ? "" : "/");
  return (std::filesystem::absolute(path.empty() ? "." : path) / "").lexically_normal().string();
}

void RefreshReadersOfPath(std::string_view path, const QueryContext& context) {
  const auto is_below = [folder = AsFolder(path)](const std::string& read) {
    return AsFolder(read).starts_with(folder);
  };
  const std::set<TablePtr> sources = PlanCache::Get().Sources();
  std::set<const Table*> changed;
  for (const TablePtr& source : sources) {
    const auto* files = dynamic_cast<const ReadsFiles*>(source.get());
    if (files == nullptr) continue;
    if (std::ranges::any_of(files->Roots(), is_below) || std::ranges::any_of(files->FileUris(), is_below)) {
      files->ListAgain(context);
      changed.insert(source.get());
    }
  }
  PlanCache::Get().RefreshReadersOf([&](const Table& table) { return changed.contains(&table); });
}

}  // namespace firesteel::core
