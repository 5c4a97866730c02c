#include "cli/interrupt.h"

#include <atomic>
#include <thread>

namespace firesteel::core {
namespace {

std::atomic<QueryContext*> current_query = nullptr;
std::atomic<int> running_handlers = 0;

void OnInterrupt(int /*signal*/) {
  ++running_handlers;
  if (QueryContext* query = current_query) query->Cancel();
  --running_handlers;
}

}  // namespace

InterruptScope::InterruptScope(QueryContext* query) {
  current_query = query;
  sigaction(SIGINT, nullptr, &previous_);
  if (previous_.sa_handler == SIG_IGN) return;  // As for a job that a script put in the background.

  struct sigaction action{};
  action.sa_handler = OnInterrupt;
  // Where Ctrl-C would have ended the process, a second one still does, in case the query is stuck writing.
  if (query != nullptr)
    action.sa_flags = static_cast<int>(SA_RESTART | (previous_.sa_handler == SIG_DFL ? SA_RESETHAND : 0));
  sigaction(SIGINT, &action, nullptr);
}

InterruptScope::~InterruptScope() {
  sigaction(SIGINT, &previous_, nullptr);
  current_query = nullptr;
  while (running_handlers > 0) std::this_thread::yield();  // A handler on another thread may still hold the query.
}

}  // namespace firesteel::core
