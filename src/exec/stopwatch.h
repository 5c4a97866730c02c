#pragma once

#include <cstdint>
#include <ctime>
#include <utility>

namespace firesteel::core {

class Stopwatch {
 public:
  /// Nanoseconds since the last lap, or since construction.
  uint64_t Lap() {
    const uint64_t now = Now();
    return now - std::exchange(last_, now);
  }

 private:
  static uint64_t Now() {
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (static_cast<uint64_t>(time.tv_sec) * 1'000'000'000) + static_cast<uint64_t>(time.tv_nsec);
  }

  uint64_t last_ = Now();
};

}  // namespace firesteel::core
