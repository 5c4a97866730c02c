#include "exec/diverted_updates.h"

#include <map>
#include <mutex>
#include <utility>

namespace firesteel::core {
namespace {

struct Diversions {
  std::mutex mutex;
  std::map<const QueryContext*, DivertedUpdates::Take> by_query;
};

Diversions& All() {
  static Diversions all;
  return all;
}

constinit SessionUpdates::Deliver registered_delivery = nullptr;

}  // namespace

DivertedUpdates::DivertedUpdates(const QueryContext& query, Take take) : query_(query) {
  const std::scoped_lock lock(All().mutex);
  All().by_query.emplace(&query, std::move(take));
}

DivertedUpdates::~DivertedUpdates() {
  const std::scoped_lock lock(All().mutex);
  All().by_query.erase(&query_);
}

DivertedUpdates::Take DivertedUpdates::Find(const QueryContext& query) {
  const std::scoped_lock lock(All().mutex);
  const auto found = All().by_query.find(&query);
  return found == All().by_query.end() ? nullptr : found->second;
}

SessionUpdates::SessionUpdates(Deliver deliver) { registered_delivery = deliver; }

void SessionUpdates::Add(int64_t session, std::string updates) {
  Check(registered_delivery != nullptr, "only a process that runs Python gets its updates");
  registered_delivery(session, std::move(updates));
}

}  // namespace firesteel::core
