#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "base/query_context.h"

namespace firesteel::core {

/// While this lives, what the Python functions of one query add to accumulators does not go to their session. It is
/// for a query inside a task, which may yet fail and run it again.
class DivertedUpdates {
 public:
  /// Called from any thread.
  using Take = std::function<void(int64_t session, std::string updates)>;

  DivertedUpdates(const QueryContext& query, Take take);
  DivertedUpdates(const DivertedUpdates&) = delete;
  DivertedUpdates& operator=(const DivertedUpdates&) = delete;
  ~DivertedUpdates();

  /// Empty unless the updates of `query` are diverted.
  static Take Find(const QueryContext& query);

 private:
  const QueryContext& query_;
};

/// The layer of Python workers has the one constant of this type, which tells at start-up how updates reach a session.
class SessionUpdates {
 public:
  using Deliver = void (*)(int64_t session, std::string updates);
  explicit SessionUpdates(Deliver deliver);

  static void Add(int64_t session, std::string updates);
};

}  // namespace firesteel::core
