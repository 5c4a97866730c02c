#include "connect/translate/frame_store.h"

#include <utility>

namespace firesteel::core {
namespace {

constexpr ErrorClass kFrameNotFound{"INVALID_HANDLE.DATAFRAME_NOT_FOUND", "HY000", ErrorKind::kIllegalArgument};

}  // namespace

void FrameStore::Pin(std::string id, AnalyzedPlan analyzed) {
  const std::scoped_lock lock(mutex_);
  pinned_.insert_or_assign(std::move(id), std::move(analyzed));
}

AnalyzedPlan FrameStore::Get(std::string_view id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = pinned_.find(id);
  if (found == pinned_.end()) {
    Fail(kFrameNotFound, "This session has no DataFrame with the id '{}'. It was released, or is another session's.",
         id);
  }
  return found->second;
}

void FrameStore::Release(std::string_view id) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = pinned_.find(id); found != pinned_.end()) pinned_.erase(found);
}

std::unique_ptr<SessionState> FrameStore::Clone() const {
  auto clone = std::make_unique<FrameStore>();
  const std::scoped_lock lock(mutex_);
  clone->pinned_ = pinned_;
  return clone;
}

}  // namespace firesteel::core
