#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/settings.h"

namespace firesteel::core {

struct ServerOptions {
  std::string host = "localhost";
  uint16_t port = 15002;
  std::optional<std::string> socket;  ///< Takes the place of the host and port. It needs no token.
  std::optional<std::string> token;
  bool no_auth = false;
  std::optional<std::string> certificate_file;
  std::optional<std::string> key_file;
  bool exit_with_stdin = false;
};

/// Prints the address in one line once clients can connect, and serves until SIGINT, SIGTERM or SIGHUP. Each session
/// starts with `settings`.
void RunServer(const ServerOptions& options, const Settings& settings);

}  // namespace firesteel::core
