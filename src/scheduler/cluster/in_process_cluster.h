#pragma once

#include <cstdint>
#include <memory>

#include "scheduler/cluster/cluster.h"

namespace firesteel::core {

/// For tests: a cluster whose executors are threads of this process. They share its memory budget, but see only the
/// bytes that real ones would. Thread-safe; a task may call it.
class InProcessCluster {
 public:
  InProcessCluster(const Settings& settings, uint32_t executors, uint32_t cores);
  InProcessCluster(const InProcessCluster&) = delete;
  InProcessCluster& operator=(const InProcessCluster&) = delete;
  ~InProcessCluster();

  const std::shared_ptr<Cluster>& cluster() const { return cluster_; }

  ExecutorId Add(uint32_t cores);

  /// It vanishes with its outputs, and the driver is told.
  void Kill(ExecutorId executor);

  /// It stops answering the driver and its peers, and nobody is told.
  void Freeze(ExecutorId executor);

 private:
  class Network;
  Network* network_;  ///< Owned by the cluster.
  std::shared_ptr<Cluster> cluster_;
};

}  // namespace firesteel::core
