#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "scheduler/cluster/transport.h"

// What crosses the Unix socket between a driver or an executor and its Python process.
// python/firesteel/cluster/frames.py has the same numbers.
namespace firesteel::core {

enum class FrameKind : uint32_t {
  kStart,    ///< The first, to the bridge and to an executor. It holds JSON.
  kSettled,  ///< The executors for which the cluster had room have started.
  kFailed,   ///< The bridge gives up, and says why.
  kReady,    ///< An executor's first. It holds JSON.
  kMessage,  ///< The scheduler's own.
  kLost,     ///< It says why.
  kDismiss,
};

struct BridgeFrame {
  FrameKind kind = FrameKind::kMessage;
  ExecutorId executor = 0;
  std::string body;
};

/// Gives false if the other end has closed.
bool WriteFrame(int socket, FrameKind kind, ExecutorId executor, std::string_view body);

/// Gives nothing once the other end has closed.
std::optional<BridgeFrame> ReadFrame(int socket);

}  // namespace firesteel::core
