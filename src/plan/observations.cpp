#include "plan/observations.h"

#include <utility>

#include "plan/node_definition.h"

namespace firesteel::core {

template const NodeKind& KindOf<Observe>();

std::vector<Attribute> Observe::Output(const Inputs& inputs) const { return inputs.front()->output(); }

Observer::Observer(QueryContext& context) : context_(context) {
  Check(context.observer() == nullptr, "a query has one observer");
  context.set_observer(this);
}

Observer::~Observer() { context_.set_observer(nullptr); }

void Observer::Expect(const std::string& name, std::function<Observation()> finish) {
  const std::scoped_lock lock(mutex_);
  finishers_[name] = std::move(finish);
}

std::vector<Observation> Observer::Results() const {
  std::vector<Observation> results;
  results.reserve(finishers_.size());
  for (const auto& [name, finish] : finishers_) results.push_back(finish());
  return results;
}

}  // namespace firesteel::core
