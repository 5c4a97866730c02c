#pragma once

namespace firesteel::core {

/// Makes this process an executor of the driver whose frames arrive on `socket`. When that closes, the process exits at
/// once, whatever its tasks are doing. Throws if it cannot start.
[[noreturn]] void ServeAsExecutor(int socket);

}  // namespace firesteel::core
