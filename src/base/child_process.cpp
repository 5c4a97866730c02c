#include "base/child_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <utility>

#include "base/text.h"

namespace firesteel::core {
namespace {

/// `first`, then `more`, then the null pointer that ends such a list.
std::vector<char*> ListForExec(std::vector<char*> first, std::vector<std::string>& more) {
  for (std::string& entry : more) first.push_back(entry.data());
  first.push_back(nullptr);
  return first;
}

std::vector<char*> OwnEnvironment() {
  std::vector<char*> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.push_back(*entry);
  return entries;
}

}  // namespace

void Descriptor::Reset(int number) {
  if (number_ >= 0) close(number_);
  number_ = number;
}

int ChildProcess::Start(std::vector<std::string> arguments, std::span<const Redirection> redirections,
                        std::vector<std::string> default_variables) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  for (const auto [ours, theirs] : redirections) {
    if (ours == kNoInput) {
      posix_spawn_file_actions_addopen(&files, theirs, "/dev/null", O_RDONLY, 0);
    } else {
      posix_spawn_file_actions_adddup2(&files, ours, theirs);
    }
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  // A shell's pipelines need this signal, even where the engine ignores it.
  sigaddset(&signals, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  // The first entry of a name counts.
  const int error =
      posix_spawnp(&pid_, arguments.front().c_str(), &files, &attributes, ListForExec({}, arguments).data(),
                   ListForExec(OwnEnvironment(), default_variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) pid_ = 0;
  return error;
}

bool ChildProcess::HasExited() const {
  siginfo_t exit{};
  return pid_ == 0 || waitid(P_PID, pid_, &exit, WEXITED | WNOHANG | WNOWAIT) != 0 || exit.si_pid != 0;
}

int ChildProcess::KillAndReap() {
  int status = 0;
  if (pid_ == 0) return status;
  kill(-pid_, SIGKILL);
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  pid_ = 0;
  return status;
}

std::string DescribeExit(int status) {
  return WIFSIGNALED(status) ? Format("was killed by signal {}", WTERMSIG(status))
                             : Format("exited with status {}", WEXITSTATUS(status));
}

}  // namespace firesteel::core
