#include "cluster/ray_transport.h"

#include <dlfcn.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <system_error>
#include <utility>

namespace firesteel::core {
namespace {

constexpr int kBridgeSocket = 3;

/// For the bridge to end its executors, and a throw-away cluster's nodes. They end without it too, only later.
constexpr std::chrono::seconds kStoppingPatience{4};

/// What lies beside the folder of the libraries.
std::string Installed(std::string_view path) {
  Dl_info library{};
  Check(dladdr(&kBridgeSocket, &library) != 0, "the library knows its own path");
  return std::filesystem::weakly_canonical(std::filesystem::path(library.dli_fname).replace_filename("..") / path);
}

ExecutorInfo ParseExecutor(const BridgeFrame& ready) {
  const auto fields = nlohmann::json::parse(ready.body);
  return {.id = ready.executor, .host = fields["host"], .address = fields["address"], .cores = fields["cores"]};
}

}  // namespace

RayTransport::RayTransport(const std::string& python, std::string_view request) {
  std::array ends{-1, -1};
  int error = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? 0 : errno;
  socket_.Reset(ends[0]);
  Descriptor theirs;
  theirs.Reset(ends[1]);
  const std::array<ChildProcess::Redirection, 3> files{
      {{theirs.number(), kBridgeSocket}, {STDERR_FILENO, STDOUT_FILENO}, {ChildProcess::kNoInput, STDIN_FILENO}}};
  // However Firesteel is installed, `worker` is, or leads into, the Python package.
  const std::string script = Installed("worker/../cluster");
  if (error == 0) error = bridge_.Start({python, script}, files, {"FIRESTEEL_ENGINE=" + Installed("bin")});
  if (error != 0) {
    Fail(kClusterUnavailable,
         "A cluster needs Python, and '{}' cannot be run: {}. Name an interpreter that has Ray in "
         "spark.firesteel.cluster.python.",
         python, std::generic_category().message(error));
  }
  queue_.push_back({.kind = FrameKind::kStart, .body = std::make_shared<const std::string>(request)});
}

RayTransport::~RayTransport() {
  if (!reader_.joinable()) return;
  std::unique_lock lock(mutex_);
  is_stopping_ = true;
  has_queued_.notify_one();
  shutdown(socket_.number(), SHUT_WR);
  changed_.wait_for(lock, kStoppingPatience, [this] { return failure_.has_value(); });
  lock.unlock();
  shutdown(socket_.number(), SHUT_RD);
  writer_.join();
  reader_.join();
}

void RayTransport::Start(ClusterEvents& events) {
  writer_ = std::thread([this] { WriteQueued(); });
  reader_ = std::thread([this, &events] { ReadEvents(events); });
}

void RayTransport::Send(ExecutorId executor, Message message) {
  Enqueue({FrameKind::kMessage, executor, std::move(message)});
}

void RayTransport::Dismiss(ExecutorId executor) {
  Enqueue({FrameKind::kDismiss, executor, std::make_shared<const std::string>()});
}

void RayTransport::AwaitFirstExecutors() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return is_settled_ || failure_; });
  if (failure_) Fail(kClusterUnavailable, "{}", *failure_);
}

void RayTransport::Enqueue(Outgoing frame) {
  const std::scoped_lock lock(mutex_);
  queue_.push_back(std::move(frame));
  has_queued_.notify_one();
}

void RayTransport::WriteQueued() {
  std::unique_lock lock(mutex_);
  while (true) {
    has_queued_.wait(lock, [this] { return is_stopping_ || !queue_.empty(); });
    if (is_stopping_) return;
    const std::deque<Outgoing> frames = std::exchange(queue_, {});
    lock.unlock();
    // If the bridge has gone, the reader reports that.
    for (const Outgoing& frame : frames) WriteFrame(socket_.number(), frame.kind, frame.executor, *frame.body);
    lock.lock();
  }
}

std::string RayTransport::ReportUntilClosed(ClusterEvents& events) {
  try {
    std::string reason = "The process that connects the driver to Ray has ended. The master may have stopped.";
    while (const std::optional<BridgeFrame> frame = ReadFrame(socket_.number())) {
      if (frame->kind == FrameKind::kFailed) {
        reason = frame->body;
      } else {
        Report(*frame, events);
      }
    }
    return reason;
  } catch (const std::exception& error) {
    shutdown(socket_.number(), SHUT_RDWR);
    return error.what();
  }
}

void RayTransport::ReadEvents(ClusterEvents& events) {
  std::string reason = ReportUntilClosed(events);
  events.OnClosed(reason);
  const std::scoped_lock lock(mutex_);
  failure_ = std::move(reason);
  changed_.notify_all();
}

void RayTransport::Report(const BridgeFrame& frame, ClusterEvents& events) {
  switch (frame.kind) {
    case FrameKind::kMessage:
      events.OnMessage(frame.executor, frame.body);
      break;
    case FrameKind::kReady:
      events.OnAdded(ParseExecutor(frame));
      break;
    case FrameKind::kLost:
      std::fprintf(stderr, "Executor %d was lost: %s.\n", frame.executor, frame.body.c_str());
      events.OnLost(frame.executor, frame.body);
      break;
    default: {
      const std::scoped_lock lock(mutex_);
      is_settled_ = true;
      changed_.notify_all();
    }
  }
}

}  // namespace firesteel::core
