#include "scheduler/cluster/in_process_cluster.h"

#include <atomic>
#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "scheduler/cluster/cluster_executor.h"
#include "scheduler/cluster/stage_task.h"
#include "sources/file_system.h"

namespace firesteel::core {

namespace fs = std::filesystem;

/// One thread delivers all orders. Reports and fetches run on the threads of their tasks.
class InProcessCluster::Network final : public Transport {
 public:
  Network() = default;

  ~Network() override {
    {
      const std::scoped_lock lock(mutex_);
      is_closed_ = true;
      posted_.notify_one();
    }
    if (courier_.joinable()) courier_.join();
    for (const std::unique_ptr<Node>& node : nodes_) node->is_up = false;
    for (const std::unique_ptr<Node>& node : nodes_) node->Stop();
  }

  void Start(ClusterEvents& events) override {
    events_ = &events;
    courier_ = std::thread([this] { Deliver(); });
  }

  void Send(ExecutorId executor, Message message) override {
    const std::scoped_lock lock(mutex_);
    mail_.emplace_back(nodes_[executor].get(), std::move(message));
    posted_.notify_one();
  }

  void Dismiss(ExecutorId executor) override { Find(executor).is_up = false; }

  ExecutorId Add(uint32_t cores) {
    std::unique_lock lock(mutex_);
    const auto id = static_cast<ExecutorId>(nodes_.size());
    nodes_.push_back(std::make_unique<Node>(*this, id));
    lock.unlock();
    events_->OnAdded({.id = id, .host = "this process", .address = std::to_string(id), .cores = cores});
    return id;
  }

  void Kill(ExecutorId executor) {
    Dismiss(executor);
    events_->OnLost(executor, "it was killed.");
  }

 private:
  struct Node final : Peers {
    Node(Network& owner, ExecutorId own_id) : network(owner), id(own_id) {}

    void SendToDriver(std::string message) override {
      if (is_up) network.events_->OnMessage(id, message);
    }

    Buffer Fetch(const std::string& address, const std::string& request, const QueryContext& /*context*/) override {
      Node& peer = network.Find(std::stoi(address));
      const std::shared_lock serving(peer.stopping);
      if (!peer.is_up) Fail(kFetchFailed, "It does not answer.");
      return peer.executor->Serve(request);
    }

    void Stop() {
      {
        const std::scoped_lock served(stopping);
      }  // No peer is still inside it.
      executor.reset();
      std::error_code ignored;
      fs::remove_all(folder, ignored);
    }

    Network& network;
    const ExecutorId id;
    std::atomic<bool> is_up = true;
    std::shared_mutex stopping;
    /// Made when it is first used, since the clusters of FindCluster() never stop and so would leave it behind.
    const fs::path folder = fs::temp_directory_path() / ("firesteel-executor-" + NewWriteId());
    std::unique_ptr<ClusterExecutor> executor = std::make_unique<ClusterExecutor>(id, folder, *this);
  };

  Node& Find(ExecutorId executor) {
    const std::scoped_lock lock(mutex_);
    return *nodes_.at(executor);
  }

  void Deliver() {
    while (true) {
      std::unique_lock lock(mutex_);
      posted_.wait(lock, [&] { return is_closed_ || !mail_.empty(); });
      if (is_closed_) return;
      const auto mail = std::exchange(mail_, {});
      lock.unlock();
      for (const auto& [node, message] : mail) {
        if (node->is_up) node->executor->Receive(*message);
      }
    }
  }

  ClusterEvents* events_ = nullptr;
  std::thread courier_;

  std::mutex mutex_;  ///< Guards what follows.
  std::condition_variable posted_;
  std::vector<std::unique_ptr<Node>> nodes_;
  std::vector<std::pair<Node*, Message>> mail_;
  bool is_closed_ = false;
};

InProcessCluster::InProcessCluster(const Settings& settings, uint32_t executors, uint32_t cores) {
  auto network = std::make_unique<Network>();
  network_ = network.get();
  cluster_ = Cluster::Start(settings, std::move(network));
  for (uint32_t count = 0; count < executors; ++count) Add(cores);
}

InProcessCluster::~InProcessCluster() { cluster_->Stop(); }

ExecutorId InProcessCluster::Add(uint32_t cores) { return network_->Add(cores); }
void InProcessCluster::Kill(ExecutorId executor) { network_->Kill(executor); }
void InProcessCluster::Freeze(ExecutorId executor) { network_->Dismiss(executor); }

}  // namespace firesteel::core
