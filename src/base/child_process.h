#pragma once

#include <sys/types.h>

#include <span>
#include <string>
#include <vector>

namespace firesteel::core {

/// Owns a file descriptor, if its number is not negative.
class Descriptor {
 public:
  Descriptor() = default;
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { Reset(); }

  int number() const { return number_; }

  /// Closes the one it has, and takes over `number`.
  void Reset(int number = -1);

 private:
  int number_ = -1;
};

/// A program in a process group of its own, which keeps Ctrl-C away from it. The whole group is killed when this object
/// ends. Belongs to one thread at a time.
class ChildProcess {
 public:
  /// The child's descriptor `theirs` becomes a copy of `ours`, or reads nothing if that is kNoInput.
  struct Redirection {
    int ours = 0;
    int theirs = 0;
  };
  static constexpr int kNoInput = -1;

  ChildProcess() = default;
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() { KillAndReap(); }

  /// Gives 0, or an errno. The first argument is looked up in PATH. Redirections apply in order. `default_variables`
  /// are NAME=value, for names that the environment lacks.
  int Start(std::vector<std::string> arguments, std::span<const Redirection> redirections,
            std::vector<std::string> default_variables = {});

  bool HasExited() const;

  /// Gives the status, as waitpid does.
  int KillAndReap();

 private:
  pid_t pid_ = 0;
};

/// "exited with status 1" or "was killed by signal 9".
std::string DescribeExit(int status);

}  // namespace firesteel::core
