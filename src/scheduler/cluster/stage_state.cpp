#include "scheduler/cluster/stage_state.h"

#include <algorithm>
#include <charconv>

#include "scheduler/cluster/output_sizes.h"

namespace firesteel::core {
namespace {

double ParseFactor(std::string_view key, std::string_view text) {
  const std::string_view digits = Trim(text);
  double factor = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), factor);
  const bool is_number = error == std::errc() && end == digits.data() + digits.size();
  if (!is_number || !(factor >= 0 && factor <= 1e6)) FailInvalidSetting(key, text, "a number from 0 up");
  return factor;
}

void CheckFactor(std::string_view key, std::string_view text) { ParseFactor(key, text); }

double FactorOf(const Setting<std::string>& setting, const Settings& settings) {
  return ParseFactor(setting.key(), settings.Get(setting));
}

const DurationSetting kLocalityWait{"spark.locality.wait", "3s"};
const Setting<bool> kSpeculation{"spark.speculation", "false"};
const Setting<std::string> kQuantile{"spark.speculation.quantile", "0.9", CheckFactor};
const Setting<std::string> kMultiplier{"spark.speculation.multiplier", "3", CheckFactor};
const DurationSetting kLeastPatience{"spark.speculation.minTaskRuntime", "100ms"};
const DurationSetting kFirstPatience{"spark.speculation.task.duration.threshold", "0"};

constexpr uint32_t kUsualAttempts = 4;

uint32_t PopFront(std::deque<uint32_t>& tasks) {
  const uint32_t task = tasks.front();
  tasks.pop_front();
  return task;
}

}  // namespace

StagePolicy::StagePolicy(const Settings& settings)
    : limits(settings, kUsualAttempts),
      locality_wait(kLocalityWait.Of(settings)),
      speculates(settings.Get(kSpeculation)),
      speculation_quantile(FactorOf(kQuantile, settings)),
      speculation_multiplier(FactorOf(kMultiplier, settings)),
      least_patience(kLeastPatience.Of(settings)),
      first_patience(kFirstPatience.Of(settings)) {}

std::optional<Duration> StagePolicy::Patience(std::vector<Duration>& times, size_t unfinished) const {
  if (!speculates) return std::nullopt;
  const auto enough = static_cast<size_t>(speculation_quantile * static_cast<double>(times.size() + unfinished));
  if (times.size() < std::max<size_t>(enough, 1)) {
    return first_patience > Duration::zero() ? std::optional(first_patience) : std::nullopt;
  }
  const auto median = times.begin() + (std::ssize(times) / 2);
  std::ranges::nth_element(times, median);
  return std::max(least_patience, std::chrono::duration_cast<Duration>(*median * speculation_multiplier));
}

void TaskQueue::Push(uint32_t task, ExecutorId preferred) {
  (preferred == kNowhere ? anywhere_ : near_[preferred]).push_back(task);
}

std::optional<uint32_t> TaskQueue::PopNear(ExecutorId executor) {
  const auto found = near_.find(executor);
  if (found == near_.end()) return std::nullopt;
  const uint32_t task = PopFront(found->second);
  if (found->second.empty()) near_.erase(found);
  return task;
}

std::optional<uint32_t> TaskQueue::Pop(bool overrules) {
  if (!anywhere_.empty()) return PopFront(anywhere_);
  return overrules && !near_.empty() ? PopNear(near_.begin()->first) : std::nullopt;
}

StageState::StageState(const Stage& stage, Message load)
    : id(stage.id()), spec(stage.spec()), load(std::move(load)), policy(spec.settings), tasks(spec.tasks.size()) {
  sizes.task_bytes.resize(tasks.size());
  sizes.partition_bytes.resize(spec.partitions);
}

ExecutorId StageState::PreferredFor(uint32_t task) const {
  const std::vector<TaskOfInput>& reads = spec.tasks[task].reads;
  return reads.empty() ? kNowhere : inputs[reads.front().input].stage->tasks[reads.front().task].executor;
}

bool StageState::Accept(uint32_t task, ExecutorId executor, int64_t attempt, messages::Success& success) {
  TaskState& state = tasks[task];
  state.is_done = true;
  ++done;
  if (!gives_results()) state.executor = executor;
  state.attempt = attempt;
  locations = nullptr;

  state.updates.clear();
  if (!state.is_counted) {
    for (auto& update : *success.mutable_updates()) {
      state.updates.emplace_back(update.key(), std::move(*update.mutable_value()));
    }
  }
  if (!std::exchange(state.is_measured, true)) {
    sizes.rows += success.rows();
    sizes.bytes += success.bytes_written();
    sizes.task_bytes[task] = success.bytes_written();
    Check(success.partition_sizes().size() == sizeof(uint16_t) * spec.partitions, "a task measures each partition");
    AddPackedSizes(success.partition_sizes(), sizes.partition_bytes);
  }
  return std::exchange(state.checksum, success.checksum()).value_or(success.checksum()) != success.checksum();
}

void StageState::Lose(uint32_t task) {
  TaskState& state = tasks[task];
  if (!std::exchange(state.is_done, false)) return;
  --done;
  state.executor = kNowhere;
  state.attempt = kNoAttempt;
  state.result = nullptr;
  locations = nullptr;
}

void StageState::FindReaders(const StageState& input, const std::vector<bool>& changed,
                             std::vector<bool>& readers) const {
  readers.resize(tasks.size());
  const auto reads_all = [&](const Input& own) { return own.stage == &input && !own.is_narrow; };
  if (std::ranges::any_of(inputs, reads_all)) {
    readers.assign(tasks.size(), true);
    return;
  }
  for (size_t task = 0; task < tasks.size(); ++task) {
    for (const TaskOfInput& read : spec.tasks[task].reads) {
      if (inputs[read.input].stage == &input && changed[read.task]) readers[task] = true;
    }
  }
}

}  // namespace firesteel::core
