#include "scheduler/cluster/cluster_executor.h"

#include <condition_variable>
#include <map>
#include <mutex>
#include <utility>

#include "base/threads.h"
#include "scheduler/cluster/running_task.h"

namespace firesteel::core {

class ClusterExecutor::State {
 public:
  State(ExecutorId id, std::filesystem::path folder, Peers& peers) : folder_(std::move(folder)), parts_{id, peers} {}

  ~State() {
    std::unique_lock lock(mutex_);
    for (const auto& [attempt, context] : running_) context->Cancel();
    idle_.wait(lock, [&] { return threads_ == 0; });
  }

  const OutputStore& outputs() const { return parts_.outputs; }

  void Obey(messages::Order order) {
    switch (order.kind_case()) {
      case messages::Order::kLoad: {
        auto stage = std::make_shared<LoadedStage>(std::move(*order.mutable_load()), folder_);
        stages_[stage->code.stage()] = stage;
        break;
      }
      case messages::Order::kLocations: {
        auto locations = std::make_shared<const messages::Locations>(std::move(*order.mutable_locations()));
        locations_[locations->stage()] = locations;
        break;
      }
      case messages::Order::kManifest:
        parts_.blobs.SetManifest(std::move(*order.mutable_manifest()));
        break;
      case messages::Order::kLaunch:
        Launch(std::move(*order.mutable_launch()));
        break;
      case messages::Order::kDiscard:
        Discard(order.discard());
        break;
      case messages::Order::kUnloadStage:
        Unload(order.unload_stage());
        break;
      case messages::Order::kFreeStage:
        Unload(order.free_stage());
        locations_.erase(order.free_stage());
        parts_.outputs.Free(order.free_stage());
        break;
      case messages::Order::kFreeBlob:
        parts_.blobs.Free(order.free_blob());
        break;
      case messages::Order::kPiece:
        parts_.blobs.OnPiece(std::move(*order.mutable_piece()));
        break;
      case messages::Order::kPing:
        Answer();
        break;
      case messages::Order::KIND_NOT_SET:
        FailInternally("an executor is of the same build as its driver");
    }
  }

 private:
  /// The thread that takes orders neither waits nor needs a deep stack.
  void InBackground(std::function<void()> work) {
    const std::scoped_lock lock(mutex_);
    StartInBackground([this, work = std::move(work)]() mutable {
      std::exchange(work, nullptr)();
      const std::scoped_lock done(mutex_);
      if (--threads_ == 0) idle_.notify_all();
    });
    ++threads_;
  }

  void Launch(messages::Launch launch) {
    const int64_t stage_id = launch.stage();
    const std::shared_ptr<LoadedStage>& stage = stages_.at(stage_id);
    RunningTask::InputLocations inputs;
    for (const int64_t input : stage->code.inputs()) inputs.push_back(locations_.at(input));
    auto task = std::make_shared<RunningTask>(parts_, stage, std::move(inputs), std::move(launch));
    {
      const std::scoped_lock lock(mutex_);
      running_.emplace(task->identity().attempt_id, std::shared_ptr<QueryContext>(task, &task->context()));
    }
    InBackground([this, stage_id, task = std::move(task)] { Run(stage_id, *task); });
  }

  void Run(int64_t stage, RunningTask& task) {
    messages::Report report = task.Run();
    const int64_t attempt = task.identity().attempt_id;
    {
      const std::scoped_lock lock(mutex_);
      std::shared_ptr<const TaskOutput> output = task.TakeOutput();
      const bool is_discarded = running_.erase(attempt) == 0;
      if (output != nullptr && !is_discarded) parts_.outputs.Put(stage, attempt, std::move(output));
    }
    std::string message;
    try {
      message = Serialize(report);
    } catch (const QueryError& too_large) {
      report.mutable_progress()->clear_results();
      *report.mutable_progress()->mutable_failure() = DescribeFailure(too_large);
      message = Serialize(report);
    }
    parts_.peers.SendToDriver(std::move(message));
  }

  void Discard(const messages::AttemptOfStage& discarded) {
    const std::scoped_lock lock(mutex_);
    if (const auto running = running_.extract(discarded.attempt())) running.mapped()->Cancel();
    parts_.outputs.Free(discarded.stage(), discarded.attempt());
  }

  void Unload(int64_t id) {
    if (auto stage = stages_.extract(id)) InBackground([freed = std::move(stage.mapped())] {});
  }

  void Answer() {
    InBackground([this] {
      messages::Report report;
      report.set_pong(true);
      parts_.peers.SendToDriver(Serialize(report));
    });
  }

  const std::filesystem::path folder_;
  ExecutorParts parts_;

  // Only the thread that takes orders uses these.
  std::map<int64_t, std::shared_ptr<LoadedStage>> stages_;
  std::map<int64_t, std::shared_ptr<const messages::Locations>> locations_;

  std::mutex mutex_;  ///< Guards what follows.
  std::condition_variable idle_;
  std::map<int64_t, std::shared_ptr<QueryContext>> running_;  ///< The attempts that are still wanted.
  size_t threads_ = 0;
};

ClusterExecutor::ClusterExecutor(ExecutorId id, std::filesystem::path folder, Peers& peers)
    : state_(std::make_unique<State>(id, std::move(folder), peers)) {}

ClusterExecutor::~ClusterExecutor() = default;

void ClusterExecutor::Receive(std::string_view message) { state_->Obey(ParseMessage<messages::Order>(message)); }

Buffer ClusterExecutor::Serve(std::string_view request) {
  return state_->outputs().Read(ParseMessage<messages::PageRequest>(request)).Encode();
}

}  // namespace firesteel::core
