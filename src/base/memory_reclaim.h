#pragma once

#include <cstddef>
#include <cstdint>

// For code that gives way when the memory budget runs short.
namespace firesteel::core {

/// Frees about `bytes` of the budget, and says whether it freed any. It runs on a thread that is allocating, so it
/// must neither allocate from the budget nor wait for a lock under which anyone else does.
using MemoryReclaimer = bool (*)(size_t bytes);

/// The budget calls `reclaim` before it refuses an allocation.
void SetMemoryReclaimer(MemoryReclaimer reclaim);

/// Whether `bytes` of the budget are free, after reclaiming as much as that takes. Nothing is reserved.
bool MakeRoomFor(size_t bytes);

/// What this thread has allocated, less what it has freed. The change across a call is what the call has kept.
int64_t NetBytesOfThisThread();

}  // namespace firesteel::core
