#pragma once

#include <cstdint>
#include <list>
#include <mutex>
#include <optional>
#include <utility>

#include "analyzer/analyzer.h"
#include "connect/client_session.h"

namespace firesteel::core {

inline const Setting<bool> kAnalysisCacheEnabled{"spark.connect.session.planCache.enabled", "true"};

/// The last few relations that a client asked about or ran, by plan id. A Connect client sends a DataFrame's whole
/// history with each request; this keeps its files from being listed, and their schema inferred, every time.
class AnalysisCache : public SessionState {
 public:
  struct Entry {
    uint64_t fingerprint = 0;  ///< Of the message and the settings.
    AnalyzedPlan analyzed;
  };

  std::optional<Entry> Find(int64_t plan_id);
  void Add(int64_t plan_id, Entry entry);
  void Clear();

 private:
  std::mutex mutex_;
  std::list<std::pair<int64_t, Entry>> entries_;  ///< The last used comes first.
};

}  // namespace firesteel::core
