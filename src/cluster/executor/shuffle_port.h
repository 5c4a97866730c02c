#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/memory.h"
#include "base/query_context.h"

// How executors read each other's shuffle outputs and cached blocks, over gRPC.
namespace firesteel::core {

/// As PEM text. Each side shows its certificate to the other, and both must come from the authority.
struct PortTls {
  std::string certificate;
  std::string key;
  std::string authority;
};

/// What all executors of one application have in common.
struct PortRules {
  std::string token;
  std::optional<PortTls> tls;
  std::chrono::milliseconds timeout{0};  ///< For one request.
};

class ShuffleServer {
 public:
  using Handler = std::function<Buffer(std::string_view request)>;

  /// Listens on a free port of `host` alone. `serve` runs on many threads, and only for callers that bear the token.
  ShuffleServer(const std::string& host, const PortRules& rules, Handler serve);
  ~ShuffleServer();

  /// HOST:PORT.
  const std::string& address() const { return address_; }

 private:
  class State;
  std::unique_ptr<State> state_;
  std::string address_;
};

/// Keeps one connection to each peer. Thread-safe.
class ShuffleClient {
 public:
  explicit ShuffleClient(PortRules rules);
  ~ShuffleClient();

  /// Throws if the peer is gone, silent for the timeout, refuses or fails, and when `context` is cancelled.
  Buffer Fetch(const std::string& address, const std::string& request, const QueryContext& context);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace firesteel::core
