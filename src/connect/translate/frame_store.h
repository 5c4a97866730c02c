#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "analyzer/analyzer.h"
#include "connect/client_session.h"

namespace firesteel::core {

/// How a client binds a DataFrame as it is made, like classic PySpark. It asks for any analysis of a Hint with this
/// name. The hint's input is pinned under the id in its first parameter; the ids in the others are released.
inline constexpr std::string_view kBindHint = "firesteel.bind";

/// The analysed plans that one client names by id, in a CachedRemoteRelation. Thread-safe.
class FrameStore : public SessionState {
 public:
  /// Replaces whatever had the id.
  void Pin(std::string id, AnalyzedPlan analyzed);

  /// Throws if nothing has the id.
  AnalyzedPlan Get(std::string_view id) const;

  /// Plans that were built on it stay valid. An unknown id is ignored.
  void Release(std::string_view id);

  std::unique_ptr<SessionState> Clone() const override;

 private:
  mutable std::mutex mutex_;
  std::map<std::string, AnalyzedPlan, std::less<>> pinned_;
};

}  // namespace firesteel::core
