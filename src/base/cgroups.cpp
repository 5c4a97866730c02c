#include "base/cgroups.h"

#include <algorithm>
#include <cstdint>
#include <fstream>

namespace firesteel::core {
namespace {

/// A container may see only its own group, at the top, while `group` is its path on the host.
size_t LowestLimit(const std::string& top, std::string group, const std::string& file) {
  size_t lowest = SIZE_MAX;
  while (true) {
    size_t limit = 0;
    if (std::ifstream(top + group + file) >> limit) lowest = std::min(lowest, limit);
    const size_t last_slash = group.rfind('/');
    if (last_slash == std::string::npos) return lowest;
    group.resize(last_slash);
  }
}

}  // namespace

size_t CgroupMemoryLimit(const std::string& membership, const std::string& mount) {
  size_t lowest = SIZE_MAX;
  std::ifstream lines(membership);
  std::string number;
  std::string controllers;
  std::string group;
  while (std::getline(lines, number, ':') && std::getline(lines, controllers, ':') && std::getline(lines, group)) {
    if (controllers.empty()) {
      lowest = std::min(lowest, LowestLimit(mount, group, "/memory.max"));
    } else if (controllers.contains("memory")) {
      lowest = std::min(lowest, LowestLimit(mount + "/memory", group, "/memory.limit_in_bytes"));
    }
  }
  return lowest;
}

}  // namespace firesteel::core
