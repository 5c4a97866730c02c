// Drives the real scheduler through a shuffle on executors that exist only as messages. Each task ends at once, and
// reports a size for every partition. Usage: scheduler-simulation EXECUTORS CORES MAPS REDUCERS LOSSES

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <fstream>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "scheduler/cluster/cluster.h"
#include "scheduler/cluster/messages.h"
#include "scheduler/cluster/output_sizes.h"

namespace firesteel::core {
namespace {

struct Shape {
  int executors;
  uint32_t cores;
  uint32_t maps;
  uint32_t reducers;
  int losses;  ///< Executors that are replaced, at even intervals.
};

class SimulatedExecutors final : public Transport {
 public:
  explicit SimulatedExecutors(const Shape& shape)
      : shape_(shape), sizes_(PackSizes(std::vector<uint64_t>(shape.reducers, kBlockBytes))) {}

  size_t launches() const { return launches_; }

  void Start(ClusterEvents& events) override {
    events_ = &events;
    while (added_ < shape_.executors) Add();
    thread_ = std::jthread([this](const std::stop_token& stop) { Answer(stop); });
  }

  void Send(ExecutorId executor, Message message) override {
    const std::scoped_lock lock(mutex_);
    mail_.emplace_back(executor, std::move(message));
    posted_.notify_one();
  }

  void Dismiss(ExecutorId /*executor*/) override {}

 private:
  static constexpr uint64_t kBlockBytes = 10'000;

  void Add() {
    const ExecutorId id = added_++;
    events_->OnAdded({.id = id, .host = "simulated", .address = Format("node-{}:7079", id), .cores = shape_.cores});
  }

  void Answer(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (posted_.wait(lock, stop, [&] { return !mail_.empty(); })) {
      const auto mail = std::exchange(mail_, {});
      lock.unlock();
      for (const auto& [executor, message] : mail) {
        // Only tables of locations are this long, and parsing those is the work of other machines.
        if (message->size() < shape_.maps) Obey(executor, ParseMessage<messages::Order>(*message));
      }
      lock.lock();
    }
  }

  void Obey(ExecutorId executor, const messages::Order& order) {
    messages::Report report;
    if (order.has_ping()) {
      report.set_pong(true);
    } else if (order.has_launch()) {
      report.mutable_progress()->set_attempt(order.launch().attempt());
      messages::Success& success = *report.mutable_progress()->mutable_success();
      if (order.launch().stage() == 0) success.set_partition_sizes(sizes_);
      if (++launches_ % ((shape_.maps + shape_.reducers) / (shape_.losses + 1)) == 0) Replace(executor);
    } else {
      return;
    }
    events_->OnMessage(executor, Serialize(report));
  }

  void Replace(ExecutorId executor) {
    if (added_ == shape_.executors + shape_.losses) return;
    events_->OnLost(executor, "it was simulated.");
    Add();
  }

  const Shape shape_;
  const std::string sizes_;
  ClusterEvents* events_ = nullptr;
  int added_ = 0;
  std::atomic<size_t> launches_ = 0;
  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::vector<std::pair<ExecutorId, Message>> mail_;
  std::jthread thread_;
};

/// getrusage() would count what the parent had before this program replaced it.
size_t PeakMebibytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  size_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes / 1024;
}

void Simulate(const Shape& shape) {
  auto transport = std::make_unique<SimulatedExecutors>(shape);
  const SimulatedExecutors& executors = *transport;
  const std::shared_ptr<Cluster> cluster = Cluster::Start({}, std::move(transport));

  const auto start = std::chrono::steady_clock::now();
  const StagePtr maps = cluster->NewStage({.tasks = std::vector<TaskSpec>(shape.maps), .partitions = shape.reducers});
  const StagePtr reducers = cluster->NewStage({.tasks = std::vector<TaskSpec>(shape.reducers), .inputs = {{maps}}});
  QueryContext context({});
  cluster->Collect(reducers, context, [](uint32_t /*task*/, const Buffer& /*block*/) { return Flow::kMore; });
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  std::printf("%zu %f %zu\n", executors.launches(), time.count(), PeakMebibytes());
  cluster->Stop();
}

}  // namespace
}  // namespace firesteel::core

/// Prints the attempts, the seconds and the peak memory in MiB.
int main(int count, char** arguments) {
  if (count != 6) return 2;
  const auto number = [&](int index) { return static_cast<uint32_t>(std::stoul(arguments[index])); };
  firesteel::core::Simulate({std::stoi(arguments[1]), number(2), number(3), number(4), std::stoi(arguments[5])});
}
