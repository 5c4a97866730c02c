#include "scheduler/retries.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "scheduler/task.h"

namespace firesteel::core {
namespace {

const Setting<int64_t> kMaxTaskFailures{"spark.task.maxFailures", "1"};
const Setting<int64_t> kMaxLostInputs{"spark.stage.maxConsecutiveAttempts", "4"};

constexpr uint32_t kAttemptsWithLostProcesses = 4;

uint32_t AtLeastOne(int64_t count) { return static_cast<uint32_t>(std::clamp<int64_t>(count, 1, INT32_MAX)); }

int64_t MostAttempts(const Settings& settings, int64_t usual) {
  int64_t attempts = settings.entries().contains(kMaxTaskFailures.key()) ? settings.Get(kMaxTaskFailures) : usual;
  const std::string master = settings.Find("spark.master").value_or("");
  if (const size_t comma = master.find(','); master.starts_with("local[") && comma != std::string::npos) {
    const size_t digits = std::min(master.find_first_not_of(' ', comma + 1), master.size());
    std::from_chars(master.data() + digits, master.data() + master.size(), attempts);
  }
  return attempts;
}

}  // namespace

RetryLimits::RetryLimits(const Settings& settings, uint32_t usual_attempts)
    : attempts(AtLeastOne(MostAttempts(settings, usual_attempts))),
      lost_inputs(AtLeastOne(settings.Get(kMaxLostInputs))) {}

bool Failures::Add(FailureCause cause, const RetryLimits& limits) {
  switch (cause) {
    case FailureCause::kTask:
      return ++own_ < limits.attempts;
    case FailureCause::kLostProcess:
      return ++lost_processes_ + own_ < std::max(limits.attempts, kAttemptsWithLostProcesses);
    case FailureCause::kLostInput:
      return ++lost_inputs_ < limits.lost_inputs;
  }
  std::unreachable();
}

FailureCause CauseOf(std::string_view error_class) {
  return error_class == kWorkerLost.name ? FailureCause::kLostProcess : FailureCause::kTask;
}

}  // namespace firesteel::core
