#pragma once

#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <future>
#include <mutex>

namespace firesteel::core {

/// Requests that run in the background, at most kParallelRequests at once. Thread-safe.
class Transfers {
 public:
  Transfers() = default;
  Transfers(const Transfers&) = delete;
  Transfers& operator=(const Transfers&) = delete;
  ~Transfers() { Wait(); }

  /// Waits for a free place.
  std::shared_future<void> Start(std::function<void()> request);

  /// Until none runs.
  void Wait();

  /// Throws the first error that any has had.
  void ThrowIfFailed();

 private:
  std::mutex mutex_;  ///< Guards all that follows.
  std::condition_variable ended_;
  size_t running_ = 0;
  std::exception_ptr error_;
};

}  // namespace firesteel::core
