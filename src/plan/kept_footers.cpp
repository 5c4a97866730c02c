#include "plan/kept_footers.h"

#include <utility>

namespace firesteel::core {
namespace {

thread_local KeptFooters* innermost = nullptr;

}  // namespace

KeptFooters::KeptFooters() : outer_(std::exchange(innermost, this)) {}
KeptFooters::~KeptFooters() { innermost = outer_; }

void KeptFooters::Add(std::shared_ptr<const void> footer) {
  if (innermost != nullptr) innermost->footers_.push_back(std::move(footer));
}

PlanPtr KeptFooters::GiveTo(const PlanPtr& plan) {
  if (footers_.empty()) return plan;
  footers_.push_back(plan);
  return {std::make_shared<decltype(footers_)>(std::move(footers_)), plan.get()};
}

}  // namespace firesteel::core
