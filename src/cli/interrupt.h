#pragma once

#include <csignal>

#include "base/query_context.h"

namespace firesteel::core {

/// While it lives, Ctrl-C cancels `query`. With no query, it only interrupts the main thread's wait for input.
/// One may be made inside the life of another that has no query.
class InterruptScope {
 public:
  explicit InterruptScope(QueryContext* query = nullptr);
  ~InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;

 private:
  struct sigaction previous_{};
};

}  // namespace firesteel::core
