#pragma once

#include <cstddef>
#include <string>

namespace firesteel::core {

/// The lowest limit on memory of this process's control groups and of those above them, or SIZE_MAX. `membership` is
/// the file that lists the groups, and `mount` the folder that holds them.
size_t CgroupMemoryLimit(const std::string& membership = "/proc/self/cgroup",
                         const std::string& mount = "/sys/fs/cgroup");

}  // namespace firesteel::core
