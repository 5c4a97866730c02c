#include "connect/translate/analysis_cache.h"

#include <algorithm>

namespace firesteel::core {
namespace {

constexpr size_t kCapacity = 32;

}  // namespace

std::optional<AnalysisCache::Entry> AnalysisCache::Find(int64_t plan_id) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(entries_, plan_id, &std::pair<int64_t, Entry>::first);
  if (found == entries_.end()) return std::nullopt;
  entries_.splice(entries_.begin(), entries_, found);
  return found->second;
}

void AnalysisCache::Add(int64_t plan_id, Entry entry) {
  const std::scoped_lock lock(mutex_);
  entries_.remove_if([&](const auto& other) { return other.first == plan_id; });
  entries_.emplace_front(plan_id, std::move(entry));
  if (entries_.size() > kCapacity) entries_.pop_back();
}

void AnalysisCache::Clear() {
  const std::scoped_lock lock(mutex_);
  entries_.clear();
}

}  // namespace firesteel::core
