#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/child_process.h"
#include "base/memory.h"

namespace firesteel::core {

inline constexpr ErrorClass kWorkerExited{"PYTHON_WORKER_EXITED", "38000"};

/// python/firesteel/worker/channel.py has the same numbers, and describes the conversation.
enum class MessageKind : uint8_t { kStart, kRows, kEnd, kStop, kMore, kDone, kError };

struct WorkerMessage {
  MessageKind kind;
  Buffer body;

  std::string_view bytes() const { return {body.data(), body.size()}; }
};

/// One Python process, and the socket to it. It is killed, with its children, when this object or the engine ends.
/// Belongs to one thread at a time.
class WorkerProcess {
 public:
  /// Called now and then while waiting for the worker. It throws to give up.
  using Interruption = std::function<void()>;

  /// `variables` are NAME=value, for names that the environment lacks.
  WorkerProcess(std::string python, std::vector<std::string> variables);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;

  const std::string& python() const { return python_; }
  bool HasExited() const { return process_.HasExited(); }

  /// A worker keeps the last RDD program that it was sent. Notes that it is this one, and says if it must be sent.
  bool HoldProgram(const std::string& id) { return std::exchange(program_id_, id) != id; }

  /// These throw if the worker has died.
  void Send(MessageKind kind, std::span<const std::string_view> parts, const Interruption& interrupt);
  WorkerMessage Receive(const Interruption& interrupt);

 private:
  static void Connect(Descriptor& ours, Descriptor& theirs);
  void Write(std::string_view bytes, const Interruption& interrupt);
  void Read(char* bytes, size_t size, const Interruption& interrupt);
  void Wait(int16_t event, const Interruption& interrupt);
  [[noreturn]] void FailExited();

  std::string python_;
  std::string program_id_;
  Descriptor socket_;
  Descriptor lifeline_;  ///< Nothing is sent on it. The kernel kills the worker when it closes.
  ChildProcess process_;
};

}  // namespace firesteel::core
