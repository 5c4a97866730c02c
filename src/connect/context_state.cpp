#include "connect/context_state.h"

#include <utility>

#include "base/error.h"
#include "base/threads.h"
#include "connect/translate/translation.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNotLaunched{"UNSUPPORTED_OPERATION", "0A000"};

}  // namespace

void CheckLaunched(const ClientSession& client) {
  if (!client.classic_binding()) Fail(kNotLaunched, "Only an engine that a program launched has a SparkContext.");
}

size_t ConfigureLaunched(ClientSession& client, Settings settings) {
  CheckLaunched(client);
  if (!settings.entries().contains(kThreads.key())) {
    ApplyMasterUrl(settings.Find("spark.master").value_or("local[*]"), settings);
  }
  for (const auto& [key, text] : settings.entries()) client.session().Set(key, text);
  const int64_t threads = settings.Get(kThreads);
  return threads > 0 ? static_cast<size_t>(threads) : AvailableCores();
}

std::shared_ptr<ClientSession> ContextSession() {
  std::shared_ptr<ClientSession> client = OpenClientSession("SparkContext", "00000000-0000-4000-8000-000000000000");
  CheckLaunched(*client);
  return client;
}

ContextState::ContextState()
    : scheduler_(
          std::make_shared<JobScheduler>([updates = updates_](int64_t /*accumulator*/, const std::string& pickle) {
            const std::scoped_lock lock(updates->mutex);
            updates->pickles += pickle;
          })) {}

int64_t ContextState::Add(RddPtr rdd) {
  const std::scoped_lock lock(mutex_);
  rdds_.emplace(++last_id_, std::move(rdd));
  return last_id_;
}

RddPtr ContextState::Find(int64_t id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = rdds_.find(id);
  if (found == rdds_.end()) Fail(kInvalidPlanInput, "This SparkContext has no RDD with the id {}.", id);
  return found->second;
}

void ContextState::Release(int64_t id) {
  const std::scoped_lock lock(mutex_);
  rdds_.erase(id);
}

std::string ContextState::TakeUpdates() {
  const std::scoped_lock lock(updates_->mutex);
  return std::exchange(updates_->pickles, {});
}

}  // namespace firesteel::core
