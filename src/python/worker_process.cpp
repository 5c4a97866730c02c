#include "python/worker_process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>
#include <utility>
#include <vector>

namespace firesteel::core {
namespace {

constexpr ErrorClass kCannotStartWorker{"PYTHON_WORKER_CANNOT_START", "38000"};

// Where the worker finds its ends.
constexpr int kSocketDescriptor = 3;
constexpr int kLifelineDescriptor = 4;

constexpr int kPollMilliseconds = 20;
constexpr int kSocketBufferBytes = 1 << 20;

[[noreturn]] void FailToStart(std::string_view what, int error) {
  Fail(kCannotStartWorker, "Cannot start a Python worker: {}: {}.", what, std::generic_category().message(error));
}

std::string WorkerFolder() {
  Dl_info library{};
  Check(dladdr(&kCannotStartWorker, &library) != 0, "the server's library knows its path");
  const std::string_view path = library.dli_fname;
  return Format("{}../worker", path.substr(0, path.rfind('/') + 1));
}

bool ShouldRetry() { return errno == EAGAIN || errno == EINTR; }

}  // namespace

void WorkerProcess::Connect(Descriptor& ours, Descriptor& theirs) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) FailToStart("socketpair", errno);
  for (const int end : ends) setsockopt(end, SOL_SOCKET, SO_SNDBUF, &kSocketBufferBytes, sizeof(kSocketBufferBytes));
  ours.Reset(ends[0]);
  // Above the numbers that it is to be given, so that placing one end does not overwrite the other.
  theirs.Reset(fcntl(ends[1], F_DUPFD_CLOEXEC, kLifelineDescriptor + 1));
  const int error = errno;
  close(ends[1]);
  if (theirs.number() < 0) FailToStart("fcntl", error);
}

WorkerProcess::WorkerProcess(std::string python, std::vector<std::string> variables) : python_(std::move(python)) {
  Descriptor their_socket;
  Descriptor their_lifeline;
  Connect(socket_, their_socket);
  Connect(lifeline_, their_lifeline);
  // What the worker prints goes to stderr.
  const std::array<ChildProcess::Redirection, 4> redirections{{{their_socket.number(), kSocketDescriptor},
                                                               {their_lifeline.number(), kLifelineDescriptor},
                                                               {STDERR_FILENO, STDOUT_FILENO},
                                                               {ChildProcess::kNoInput, STDIN_FILENO}}};
  variables.insert(variables.end(), {"PYTHONHASHSEED=0", "PYTHONUNBUFFERED=1"});
  const int error = process_.Start({python_, WorkerFolder()}, redirections, std::move(variables));
  if (error != 0) {
    Fail(kCannotStartWorker,
         "Cannot run '{}' as the Python worker: {}. Name an interpreter in spark.pyspark.python or PYSPARK_PYTHON.",
         python_, std::generic_category().message(error));
  }
}

void WorkerProcess::FailExited() {
  const int status = process_.KillAndReap();
  const bool may_lack_memory = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
  Fail(kWorkerExited, "Python worker exited unexpectedly (crashed): '{}' {}. {}", python_, DescribeExit(status),
       may_lack_memory ? "It may have run out of memory." : "What it printed is in the engine's standard error.");
}

void WorkerProcess::Wait(int16_t event, const Interruption& interrupt) {
  pollfd wanted{.fd = socket_.number(), .events = event};
  while (poll(&wanted, 1, kPollMilliseconds) <= 0) {
    interrupt();
    // A process that the worker forked may keep the socket open.
    if (HasExited()) FailExited();
  }
}

void WorkerProcess::Write(std::string_view bytes, const Interruption& interrupt) {
  while (!bytes.empty()) {
    const ssize_t sent = send(socket_.number(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent >= 0) {
      bytes.remove_prefix(sent);
    } else if (ShouldRetry()) {
      Wait(POLLOUT, interrupt);
    } else {
      FailExited();
    }
  }
}

void WorkerProcess::Read(char* bytes, size_t size, const Interruption& interrupt) {
  for (size_t done = 0; done < size;) {
    const ssize_t received = recv(socket_.number(), bytes + done, size - done, MSG_DONTWAIT);
    if (received > 0) {
      done += received;
    } else if (received < 0 && ShouldRetry()) {
      Wait(POLLIN, interrupt);
    } else {
      FailExited();
    }
  }
}

void WorkerProcess::Send(MessageKind kind, std::span<const std::string_view> parts, const Interruption& interrupt) {
  std::vector<uint64_t> header{std::to_underlying(kind), parts.size()};
  for (const std::string_view part : parts) header.push_back(part.size());
  Write({reinterpret_cast<const char*>(header.data()), header.size() * sizeof(uint64_t)}, interrupt);
  for (const std::string_view part : parts) Write(part, interrupt);
}

WorkerMessage WorkerProcess::Receive(const Interruption& interrupt) {
  interrupt();
  std::array<uint64_t, 2> header{};
  Read(reinterpret_cast<char*>(header.data()), sizeof(header), interrupt);
  const auto [kind, size] = header;
  WorkerMessage message{.kind = static_cast<MessageKind>(kind), .body = Buffer::Allocate(size)};
  Read(message.body.mutable_data(), size, interrupt);
  return message;
}

}  // namespace firesteel::core
