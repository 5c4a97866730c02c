#pragma once

#include <cstdint>

#include "scheduler/query/task_executor.h"

namespace firesteel::core {

/// A filter on more keys would miss the cache as often as it saved work.
inline constexpr uint64_t kMostFilterKeys = uint64_t{16} << 20U;

/// Whether this block stands for keys that a task left out, since it had more than that.
inline bool IsTooManyKeys(const Buffer& block) { return block.size() == 1; }

/// Runs the task, and sends its rows where the stage's Exchange says.
void RunAndExchange(TaskExecutor& executor, uint32_t partition);

}  // namespace firesteel::core
