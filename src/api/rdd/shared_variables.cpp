#include <atomic>
#include <map>
#include <mutex>
#include <utility>

#include "api/internals.h"
#include "api/rdd/context_state.h"
#include "api/rdd/records.h"
#include "api/rdd/running.h"
#include "firesteel/spark_context.h"

namespace firesteel {
namespace {

/// The accumulators and broadcasts of the whole process.
struct Variables {
  struct Total {
    std::weak_ptr<void> held;
    void (*merge)(void* total, std::string_view update);
  };
  struct Value {
    std::shared_ptr<const void> held;
    const void* scheduler = nullptr;  ///< Unknown in an executor.
  };

  std::mutex mutex;
  int64_t next_id = 0;
  std::map<int64_t, Total> accumulators;
  std::map<int64_t, Value> broadcasts;
};

/// Never destroyed, since contexts may outlive any other static.
Variables& All() {
  static auto* const kAll = new Variables;
  return *kAll;
}

void ApplyUpdate(int64_t accumulator, const std::string& update) {
  std::unique_lock lock(All().mutex);
  const auto found = All().accumulators.find(accumulator);
  if (found == All().accumulators.end()) return;
  const Variables::Total total = found->second;
  lock.unlock();
  if (const std::shared_ptr<void> held = total.held.lock()) total.merge(held.get(), update);
}

}  // namespace

void core::ForgetBroadcasts() {
  const std::scoped_lock lock(All().mutex);
  All().broadcasts.clear();
}

detail::Scheduler::Scheduler() : JobScheduler(ApplyUpdate) {}

detail::Scheduler::~Scheduler() {
  core::StopIdleExecutors();
  const std::scoped_lock lock(All().mutex);
  std::erase_if(All().broadcasts, [&](const auto& entry) { return entry.second.scheduler == this; });
  std::erase_if(All().accumulators, [](const auto& entry) { return entry.second.held.expired(); });
}

int64_t SparkContext::addAccumulator(std::weak_ptr<void> total, Merge merge) const {
  const std::scoped_lock lock(All().mutex);
  All().accumulators.emplace(All().next_id, Variables::Total{std::move(total), merge});
  return All().next_id++;
}

detail::BroadcastId SparkContext::addBroadcast(std::shared_ptr<const void> value, std::string_view bytes) const {
  const int64_t in_context = Guarded([&] { return state_->scheduler->AddBroadcast(core::CopyToBuffer(bytes)); });
  const std::scoped_lock lock(All().mutex);
  All().broadcasts.emplace(All().next_id, Variables::Value{std::move(value), state_->scheduler.get()});
  return {.in_process = All().next_id++, .in_context = in_context};
}

std::shared_ptr<const void> detail::findBroadcast(const BroadcastId& id, Decoder decoder) {
  std::unique_lock lock(All().mutex);
  if (const auto found = All().broadcasts.find(id.in_process); found != All().broadcasts.end()) {
    return found->second.held;
  }
  lock.unlock();
  if (Task::current() == nullptr) failArgument("A broadcast was used after it was destroyed.");
  std::shared_ptr<const void> value = decoder(core::ViewOf(Task::current()->engine().Broadcast(id.in_context)));
  lock.lock();
  All().broadcasts.emplace(id.in_process, Variables::Value{value});
  return value;
}

void detail::destroyBroadcast(const std::weak_ptr<ContextState>& context, const BroadcastId& id) {
  core::CheckOnDriver();
  if (const std::shared_ptr<ContextState> state = context.lock()) state->scheduler->RemoveBroadcast(id.in_context);
  core::StopIdleExecutors();
  const std::scoped_lock lock(All().mutex);
  All().broadcasts.erase(id.in_process);
}

}  // namespace firesteel
