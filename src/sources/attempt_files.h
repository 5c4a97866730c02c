#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sources/file_system.h"

// The files of a StagedWrite, written by tasks in other processes. An attempt writes under hidden names of its own, and
// the driver gives the real names only to the files of the attempts that it accepts. So those of an attempt that has
// failed, or that goes on after it was given up, never show.
namespace firesteel::core {

/// Gives the token for AttemptFiles. It may hold a store's credentials. Call it once.
std::string OpenToAttempts(StagedWrite& write);

/// Takes one receipt for each task, before Publish(). Gives the names of their files.
std::vector<std::string> AcceptAttempts(StagedWrite& write, std::span<const std::string> receipts);

/// Belongs to one thread.
class AttemptFiles {
 public:
  AttemptFiles(std::string_view token, int64_t attempt_id);

  /// Like StagedWrite::NewFile().
  std::unique_ptr<FileWriter> NewFile(const std::string& name);

  /// Every file must be finished.
  std::string Receipt() const;

 private:
  Location prefix_;
  bool syncs_ = false;
  std::vector<std::string> paths_;
  std::vector<std::string> names_;
};

/// What each kind of StagedWrite does for the above.
class TakesAttempts {
 public:
  struct Place {
    Location prefix;  ///< Of the hidden names. Whatever is left there goes with the write.
    bool syncs = false;
  };

  virtual ~TakesAttempts() = default;
  virtual Place NewPlace() = 0;

  /// As if NewFile(name) had been given the bytes at `path`.
  virtual void Adopt(const std::string& path, const std::string& name) = 0;
};

}  // namespace firesteel::core
