#pragma once

#include <chrono>
#include <cstddef>
#include <mutex>

namespace firesteel::core {

/// Measures for how long the thread that made it, with all that it starts through RunInParallel, has work for only
/// one thread. That includes the wait for the last worker of a job. More cores cannot shorten this time.
class SerialTimer {
 public:
  using Clock = std::chrono::steady_clock;

  SerialTimer();
  SerialTimer(const SerialTimer&) = delete;
  SerialTimer& operator=(const SerialTimer&) = delete;
  ~SerialTimer();

  struct Reading {
    std::chrono::duration<double, std::milli> elapsed;
    std::chrono::duration<double, std::milli> serial;
  };
  Reading Read();

  // For RunInParallel:

  /// The one that measures this thread, or nullptr.
  static SerialTimer*& OfThisThread();
  void AddWorkers(ptrdiff_t count);

 private:
  SerialTimer* outer_;
  const Clock::time_point start_ = Clock::now();

  std::mutex mutex_;
  Clock::time_point last_change_ = start_;
  Clock::duration serial_{};
  ptrdiff_t workers_ = 1;
};

}  // namespace firesteel::core
