#pragma once

#include <cstddef>
#include <functional>

namespace firesteel::core {

/// The cores that this process may use.
size_t AvailableCores();

/// Runs work(0) to work(workers - 1) at the same time on pooled threads and waits for all. Rethrows the first error.
/// Calls may nest and may come from many threads: the pool grows, so one never waits for another's thread.
void RunInParallel(size_t workers, const std::function<void(size_t worker)>& work);

/// Runs work(0) to work(count - 1), handed out in order to at most `workers` threads. An error stops the rest.
void ParallelFor(size_t workers, size_t count, const std::function<void(size_t index)>& work);

/// Runs `work` on a stack deep enough to recurse over the deepest plan allowed, and waits for it. Every entry point
/// that parses, analyses or runs a plan goes through this. Pooled threads have such a stack already.
void RunOnDeepStack(const std::function<void()>& work);

/// Starts `work` on a pooled thread and returns at once. It must not throw.
void StartInBackground(std::function<void()> work);

}  // namespace firesteel::core
