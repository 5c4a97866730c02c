#include "base/serial_time.h"

#include <utility>

namespace firesteel::core {

SerialTimer::SerialTimer() : outer_(std::exchange(OfThisThread(), this)) {}

SerialTimer::~SerialTimer() { OfThisThread() = outer_; }

SerialTimer*& SerialTimer::OfThisThread() {
  thread_local SerialTimer* timer = nullptr;
  return timer;
}

void SerialTimer::AddWorkers(ptrdiff_t count) {
  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  if (workers_ == 1) serial_ += now - last_change_;
  last_change_ = now;
  workers_ += count;
}

SerialTimer::Reading SerialTimer::Read() {
  AddWorkers(0);
  const std::scoped_lock lock(mutex_);
  return {.elapsed = last_change_ - start_, .serial = serial_};
}

}  // namespace firesteel::core
