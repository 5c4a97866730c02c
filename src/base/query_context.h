#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "base/error.h"
#include "base/settings.h"

namespace firesteel::core {

inline constexpr ErrorClass kCancelled{"OPERATION_CANCELED", "HY008"};

/// Threads that one query may use; 0 means every core. `--master local[N]` sets it.
inline const Setting<int64_t> kThreads{"spark.firesteel.threads", "0"};

class Observer;

/// What all threads of one query share: its settings, its progress and the request to stop. Thread-safe.
class QueryContext {
 public:
  explicit QueryContext(Settings settings);

  const Settings& settings() const { return settings_; }
  size_t threads() const { return threads_; }

  /// Safe in a signal handler.
  void Cancel() noexcept { cancelled_.store(true, std::memory_order_relaxed); }
  bool cancelled() const { return cancelled_.load(std::memory_order_relaxed); }

  /// Call between batches, and inside any loop that can run long without producing one.
  void ThrowIfCancelled() const {
    if (cancelled()) [[unlikely]] {
      Fail(kCancelled, "The query was cancelled.");
    }
  }

  /// Work is counted in input bytes.
  void ExpectWork(uint64_t bytes) { expected_work_.fetch_add(bytes, std::memory_order_relaxed); }
  void CompleteWork(uint64_t bytes) { completed_work_.fetch_add(bytes, std::memory_order_relaxed); }

  /// From 0 to 1.
  double Progress() const;

  /// What receives the metrics of observe(), if anything. It is set before the query runs.
  Observer* observer() const { return observer_; }
  void set_observer(Observer* observer) { observer_ = observer; }

 private:
  Settings settings_;
  size_t threads_;
  Observer* observer_ = nullptr;
  std::atomic<bool> cancelled_ = false;
  std::atomic<uint64_t> expected_work_ = 0;
  std::atomic<uint64_t> completed_work_ = 0;
};

}  // namespace firesteel::core
