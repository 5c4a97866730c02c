#pragma once

#include <cstddef>

namespace firesteel::core {

/// Frees about `bytes` of the budget, and says whether it freed any. It runs on a thread that is allocating, so it
/// must neither allocate from the budget nor wait for a lock under which anyone else does.
using MemoryReclaimer = bool (*)(size_t bytes);

/// The budget calls `reclaim` before it refuses an allocation.
void SetMemoryReclaimer(MemoryReclaimer reclaim);

}  // namespace firesteel::core
