#pragma once

#include <string_view>

#include "base/settings.h"

// This process as the driver of an application on a cluster.
namespace firesteel::core {

/// Whether it is spark://HOST:PORT, ray or local-cluster[WORKERS,CORES,MB].
bool IsClusterUrl(std::string_view url);

/// Starts executors on the cluster at `url`, as `settings` ask, and waits for those that it has room for. A process
/// drives one cluster: a later call with the same URL does nothing, and one with another throws.
void JoinCluster(std::string_view url, const Settings& settings);

/// Ends the executors, if there are any, and waits for that. exit() calls it too.
void LeaveCluster();

}  // namespace firesteel::core
