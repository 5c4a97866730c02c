#pragma once

#include <functional>
#include <string>

#include "base/query_context.h"

namespace firesteel::core {

/// While this lives, what the Python functions of one query add to accumulators does not go to their session. It is
/// for a query inside a task of an RDD, which may yet fail and run it again.
class DivertedUpdates {
 public:
  /// Called from any thread.
  using Take = std::function<void(std::string updates)>;

  DivertedUpdates(const QueryContext& query, Take take);
  DivertedUpdates(const DivertedUpdates&) = delete;
  DivertedUpdates& operator=(const DivertedUpdates&) = delete;
  ~DivertedUpdates();

  /// Empty unless the updates of `query` are diverted.
  static Take Find(const QueryContext& query);

 private:
  const QueryContext& query_;
};

}  // namespace firesteel::core
