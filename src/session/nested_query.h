#pragma once

#include <thread>

#include "session/session.h"

namespace firesteel::core {

/// The context of a statement that another one runs. It has the session's settings and the time of this moment, and is
/// cancelled when the outer one is.
class NestedQuery {
 public:
  /// `block` is the value for kScriptBlock. `outer` must outlive this.
  NestedQuery(const Session& session, const QueryContext& outer, int64_t block);

  QueryContext& context() { return context_; }

 private:
  QueryContext context_;
  std::jthread watcher_;
};

}  // namespace firesteel::core
