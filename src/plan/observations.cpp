#include "plan/observations.h"

#include <mutex>
#include <unordered_map>
#include <utility>

#include "plan/node_definition.h"

namespace firesteel::core {
namespace {

struct Observers {
  std::mutex mutex;
  std::unordered_map<const QueryContext*, Observer*> by_query;
};

Observers& LiveObservers() {
  static Observers observers;
  return observers;
}

}  // namespace

template const NodeKind& KindOf<Observe>();

std::vector<Attribute> Observe::Output(const Inputs& inputs) const { return inputs.front()->output(); }

Observer::Observer(const QueryContext& context) : context_(context) {
  const std::scoped_lock lock(LiveObservers().mutex);
  Check(LiveObservers().by_query.emplace(&context, this).second, "a query has one observer");
}

Observer::~Observer() {
  const std::scoped_lock lock(LiveObservers().mutex);
  LiveObservers().by_query.erase(&context_);
}

Observer* Observer::Of(const QueryContext& context) {
  const std::scoped_lock lock(LiveObservers().mutex);
  const auto found = LiveObservers().by_query.find(&context);
  return found == LiveObservers().by_query.end() ? nullptr : found->second;
}

void Observer::Expect(const std::string& name, std::function<Observation()> finish) {
  const std::scoped_lock lock(LiveObservers().mutex);
  finishers_[name] = std::move(finish);
}

std::vector<Observation> Observer::Results() const {
  std::vector<Observation> results;
  results.reserve(finishers_.size());
  for (const auto& [name, finish] : finishers_) results.push_back(finish());
  return results;
}

}  // namespace firesteel::core
