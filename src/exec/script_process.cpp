#include "exec/script_process.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <span>
#include <system_error>
#include <utility>

namespace firesteel::core {
namespace {

constexpr ErrorClass kScriptFailed{"SCRIPT_FAILED", "38000", ErrorKind::kRuntime};

constexpr size_t kPipeBytes = size_t{64} << 10U;
constexpr size_t kErrorBytesKept = 2000;
constexpr int kPollMilliseconds = 20;

[[noreturn]] void FailToStart(int error) {
  Fail(kScriptFailed, "Cannot start the script of TRANSFORM: {}.", std::generic_category().message(error));
}

void OpenPipe(Descriptor& reading, Descriptor& writing) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) FailToStart(errno);
  reading.Reset(ends[0]);
  writing.Reset(ends[1]);
}

/// Closes the pipe at its end.
std::string_view ReadSome(Descriptor& pipe, std::span<char> buffer) {
  const ssize_t size = read(pipe.number(), buffer.data(), buffer.size());
  if (size > 0) return {buffer.data(), static_cast<size_t>(size)};
  if (size == 0 || errno != EINTR) pipe.Reset();
  return {};
}

}  // namespace

ScriptProcess::ScriptProcess(std::string command, const QueryContext& context, Output output)
    : command_(std::move(command)), context_(context), output_(std::move(output)) {
  Descriptor their_stdout;
  Descriptor their_stderr;
  OpenPipe(their_stdin_, stdin_);
  OpenPipe(stdout_, their_stdout);
  OpenPipe(stderr_, their_stderr);
  fcntl(stdin_.number(), F_SETFL, O_NONBLOCK);
  const std::array<ChildProcess::Redirection, 3> redirections{{{their_stdin_.number(), STDIN_FILENO},
                                                               {their_stdout.number(), STDOUT_FILENO},
                                                               {their_stderr.number(), STDERR_FILENO}}};
  if (const int error = process_.Start({"/bin/bash", "-c", command_}, redirections); error != 0) FailToStart(error);
}

Flow ScriptProcess::Write(std::string_view bytes) {
  while (!bytes.empty() && !process_.HasExited()) {
    if (Exchange(bytes) == Flow::kEnough) return Flow::kEnough;
  }
  return Flow::kMore;
}

Flow ScriptProcess::Finish() {
  stdin_.Reset();
  std::string_view nothing;
  while (stdout_.number() >= 0 || !process_.HasExited()) {
    if (Exchange(nothing) == Flow::kEnough) return Flow::kEnough;
  }
  const int status = process_.KillAndReap();
  if (status == 0) return Flow::kMore;
  Exchange(nothing);
  Fail(kScriptFailed, "The script '{}' {}. {}", command_, DescribeExit(status), last_errors_);
}

/// Waits a moment for any of the pipes, and moves what it can.
Flow ScriptProcess::Exchange(std::string_view& unwritten) {
  context_.ThrowIfCancelled();
  std::array<pollfd, 3> pipes{{{.fd = unwritten.empty() ? -1 : stdin_.number(), .events = POLLOUT},
                               {.fd = stdout_.number(), .events = POLLIN},
                               {.fd = stderr_.number(), .events = POLLIN}}};
  // With its output closed, the command is about to exit, which no pipe tells.
  if (poll(pipes.data(), pipes.size(), stdout_.number() < 0 ? 1 : kPollMilliseconds) <= 0) return Flow::kMore;
  if (pipes[0].revents != 0) {
    const ssize_t written = write(stdin_.number(), unwritten.data(), unwritten.size());
    if (written > 0) unwritten.remove_prefix(static_cast<size_t>(written));
  }
  if (pipes[2].revents != 0) ReadErrors();
  return pipes[1].revents != 0 ? ReadOutput() : Flow::kMore;
}

Flow ScriptProcess::ReadOutput() {
  std::array<char, kPipeBytes> buffer;
  return output_(ReadSome(stdout_, buffer));
}

void ScriptProcess::ReadErrors() {
  std::array<char, kPipeBytes> buffer;
  last_errors_ += ReadSome(stderr_, buffer);
  if (last_errors_.size() > kErrorBytesKept) last_errors_.erase(0, last_errors_.size() - kErrorBytesKept);
}

}  // namespace firesteel::core
