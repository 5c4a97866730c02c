#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "analyzer/analyzer.h"

namespace firesteel::core {

/// The analysed plans that one client names by id, in a CachedRemoteRelation. Thread-safe.
class FrameStore {
 public:
  /// Replaces whatever had the id.
  void Pin(std::string id, AnalyzedPlan analyzed);

  /// Throws if nothing has the id.
  AnalyzedPlan Get(std::string_view id) const;

  /// Plans that were built on it stay valid. An unknown id is ignored.
  void Release(std::string_view id);

 private:
  mutable std::mutex mutex_;
  std::map<std::string, AnalyzedPlan, std::less<>> pinned_;
};

}  // namespace firesteel::core
