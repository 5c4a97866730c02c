#pragma once

namespace firesteel::core {

/// Gives memory that is no longer used back to the operating system. For a process that has nothing to do.
void ReturnFreedMemory();

}  // namespace firesteel::core
