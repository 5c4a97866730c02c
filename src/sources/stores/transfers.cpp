#include "sources/stores/transfers.h"

#include <memory>
#include <utility>

#include "base/threads.h"
#include "sources/stores/object_store.h"

namespace firesteel::core {

std::shared_future<void> Transfers::Start(std::function<void()> request) {
  const auto outcome = std::make_shared<std::promise<void>>();
  std::shared_future<void> result = outcome->get_future();
  std::unique_lock lock(mutex_);
  ended_.wait(lock, [&] { return running_ < kParallelRequests; });
  StartInBackground([this, outcome, request = std::move(request)] mutable {
    std::exception_ptr error;
    try {
      std::exchange(request, nullptr)();  // What it holds goes before anyone is told.
      outcome->set_value();
    } catch (...) {
      error = std::current_exception();
      outcome->set_exception(error);
    }
    const std::scoped_lock ending(mutex_);
    if (!error_) error_ = error;
    --running_;
    ended_.notify_all();
  });
  ++running_;
  return result;
}

void Transfers::Wait() {
  std::unique_lock lock(mutex_);
  ended_.wait(lock, [&] { return running_ == 0; });
}

void Transfers::ThrowIfFailed() {
  const std::scoped_lock lock(mutex_);
  if (error_) std::rethrow_exception(error_);
}

}  // namespace firesteel::core
