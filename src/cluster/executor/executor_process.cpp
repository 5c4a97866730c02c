#include "cluster/executor/executor_process.h"

#include <fcntl.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <mutex>
#include <nlohmann/json.hpp>

#include "cluster/executor/shuffle_port.h"
#include "cluster/frames.h"
#include "cluster/ray_transport.h"
#include "scheduler/cluster/cluster_executor.h"

namespace firesteel::core {
namespace {

using Json = nlohmann::json;

std::string ReadPem(const std::string& path) {
  std::ifstream file(path);
  if (!file) Fail(kClusterUnavailable, "The executor cannot read {}, which TLS needs.", path);
  return {std::istreambuf_iterator<char>(file), {}};
}

PortRules ParseRules(const Json& setup) {
  const std::chrono::duration<double> timeout(setup["timeout"].get<double>());
  PortRules rules{.token = setup["token"], .timeout = std::chrono::ceil<std::chrono::milliseconds>(timeout)};
  if (const Json& files = setup["tls"]; !files.is_null()) {
    rules.tls = {ReadPem(files["certificate"]), ReadPem(files["key"]), ReadPem(files["authority"])};
  }
  return rules;
}

class NetworkPeers final : public Peers {
 public:
  NetworkPeers(int socket, const PortRules& rules) : socket_(socket), client_(rules) {}

  void SendToDriver(std::string message) override {
    const std::scoped_lock lock(writing_);
    WriteFrame(socket_, FrameKind::kMessage, 0, message);  // The actor knows which executor this is.
  }

  Buffer Fetch(const std::string& address, const std::string& request, const QueryContext& context) override {
    return client_.Fetch(address, request, context);
  }

 private:
  const int socket_;
  std::mutex writing_;
  ShuffleClient client_;
};

/// No destructor runs, since a task may never return.
[[noreturn]] void Serve(int socket, ClusterExecutor& executor) {
  try {
    while (const std::optional<BridgeFrame> frame = ReadFrame(socket)) executor.Receive(frame->body);
    std::_Exit(EXIT_SUCCESS);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    std::_Exit(EXIT_FAILURE);
  }
}

}  // namespace

void ServeAsExecutor(int socket) {
  fcntl(socket, F_SETFD, FD_CLOEXEC);  // Else a child would hide this process's death from the actor.
  const std::optional<BridgeFrame> start = ReadFrame(socket);
  if (!start) std::_Exit(EXIT_SUCCESS);
  const Json setup = Json::parse(start->body);
  const std::string host = setup["host"];
  if (const std::string version = setup["version"]; version != FIRESTEEL_VERSION) {
    Fail(kClusterUnavailable, "The driver has Firesteel {}, and {} has " FIRESTEEL_VERSION ".", version, host);
  }
  MemoryBudget::SetLimit(setup["memory"]);
  const PortRules rules = ParseRules(setup);
  NetworkPeers peers(socket, rules);
  ClusterExecutor executor(setup["executor"], setup["folder"].get<std::string>(), peers);
  const ShuffleServer server(host, rules, [&](std::string_view request) { return executor.Serve(request); });
  const Json ready{{"host", host}, {"address", server.address()}, {"cores", setup["cores"]}};
  WriteFrame(socket, FrameKind::kReady, 0, ready.dump());
  Serve(socket, executor);
}

}  // namespace firesteel::core
