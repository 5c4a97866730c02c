#include "session/caching.h"

#include "api/internals.h"

namespace firesteel {
namespace {

core::AnalyzedPlan AnalyzedPlanOf(const FrameState& frame) {
  return frame.session->Analyze(frame.leaf, *frame.session->NewQuery());
}

}  // namespace

DataFrame DataFrame::persist(const std::string& level) const {
  Guarded([&] { core::Persist(AnalyzedPlanOf(*state_), core::ParseStorageLevel(level), *state_->session); });
  return *this;
}

DataFrame DataFrame::unpersist() const {
  Guarded([&] { core::Unpersist(AnalyzedPlanOf(*state_)); });
  return *this;
}

}  // namespace firesteel
