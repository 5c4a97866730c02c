#pragma once

#include <cstdint>

#include "base/settings.h"

namespace firesteel::core {

enum class FailureCause : uint8_t {
  kTask,
  kLostProcess,  ///< Its executor or its Python worker died.
  kLostInput,    ///< The output of an earlier stage could not be fetched.
};

/// How often a task may fail, for each cause.
struct RetryLimits {
  /// `usual_attempts` counts unless spark.task.maxFailures or a master local[N,F] says otherwise.
  RetryLimits(const Settings& settings, uint32_t usual_attempts);

  uint32_t attempts;
  uint32_t lost_inputs;
};

/// The failures of one task so far.
class Failures {
 public:
  /// Says whether the task may be tried again.
  bool Add(FailureCause cause, const RetryLimits& limits);

 private:
  uint32_t own_ = 0;
  uint32_t lost_processes_ = 0;
  uint32_t lost_inputs_ = 0;
};

FailureCause CauseOf(std::string_view error_class);

}  // namespace firesteel::core
