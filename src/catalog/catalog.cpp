#include "catalog/catalog.h"

#include <utility>

#include "catalog/names.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kViewExists{"TEMP_TABLE_OR_VIEW_ALREADY_EXISTS", "42P07", ErrorKind::kAnalysis};

std::string KeyOf(std::string_view name, const Settings& settings) {
  return NameKey(name, settings.Get(kCaseSensitive));
}

}  // namespace

void ViewStore::Create(View view, bool replace, const Settings& settings) {
  const std::string key = KeyOf(view.name, settings);
  const std::scoped_lock lock(mutex_);
  if (!replace && views_.contains(key)) {
    Fail(kViewExists, "The temporary view {} already exists. Drop it, replace it or choose another name.",
         QuoteName(view.name));
  }
  views_[key] = std::make_shared<View>(std::move(view));
}

bool ViewStore::Drop(std::string_view name, const Settings& settings) {
  const std::scoped_lock lock(mutex_);
  return views_.erase(KeyOf(name, settings)) > 0;
}

ViewPtr ViewStore::Find(std::string_view name, const Settings& settings) const {
  const std::scoped_lock lock(mutex_);
  const auto found = views_.find(KeyOf(name, settings));
  return found == views_.end() ? nullptr : found->second;
}

std::vector<ViewPtr> ViewStore::List() const {
  const std::scoped_lock lock(mutex_);
  std::vector<ViewPtr> views;
  views.reserve(views_.size());
  for (const auto& [key, view] : views_) views.push_back(view);
  return views;
}

Catalog::Catalog(std::shared_ptr<ViewStore> global_views) : global_views_(std::move(global_views)) {}

ViewPtr Catalog::Find(std::span<const std::string> name, const Settings& settings) const {
  if (name.size() == 1) return temporary_views_.Find(name[0], settings);
  if (name.size() == 2 && KeyOf(name[0], settings) == kGlobalViewDatabase) {
    return global_views_->Find(name[1], settings);
  }
  return nullptr;
}

ViewPtr Catalog::Get(std::span<const std::string> name, const Settings& settings) const {
  if (ViewPtr view = Find(name, settings)) return view;
  std::vector<std::vector<std::string>> known;
  for (const ViewPtr& view : temporary_views_.List()) known.push_back({view->name});
  for (const ViewPtr& view : global_views_->List()) known.push_back({std::string(kGlobalViewDatabase), view->name});
  Fail(kTableOrViewNotFound, "There is no table or view {}.{}", QuoteParts(name), SuggestQualifiedNames(name, known));
}

}  // namespace firesteel::core
