#include "connect/server.h"

#include <arpa/inet.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "base/idle_memory.h"
#include "base/threads.h"
#include "connect/identifiers.h"
#include "connect/rpc_server.h"
#include "connect/session_table.h"
#include "connect/timeouts.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kInvalidServerOptions{"INVALID_SERVER_OPTIONS", "22023", ErrorKind::kIllegalArgument};

constexpr size_t kTokenBytes = 24;
constexpr int kTendingMilliseconds = 200;
constexpr std::chrono::seconds kIdleAfter{1};
constexpr std::chrono::seconds kStoppingPatience{5};

bool IsLoopback(const std::string& host) {
  in_addr version4{};
  if (inet_pton(AF_INET, host.c_str(), &version4) == 1)
    return ntohl(version4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  return host == "localhost" || host == "::1";
}

std::string ReadText(const std::string& path) {
  std::ifstream file(path);
  if (!file) Fail(kInvalidServerOptions, "The file {} cannot be read.", path);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// Gives the address for clients.
std::string ListenOnSocket(const std::string& path, const std::optional<std::string>& token) {
  // gRPC would take the place of a server that is listening there.
  if (std::filesystem::exists(path)) Fail(kInvalidServerOptions, "{} exists. Remove it, or choose another path.", path);
  const std::string address = "unix:" + path;
  const mode_t usual_mask = umask(S_IRWXG | S_IRWXO);
  StartRpcServer(address, token, std::nullopt);
  umask(usual_mask);
  return address;
}

/// Gives the URL for clients. It holds the token only if the user does not know it.
std::string ListenOnPort(const ServerOptions& options) {
  if (!IsLoopback(options.host) && (options.no_auth || !options.certificate_file)) {
    Fail(kInvalidServerOptions,
         "Other machines can reach {}, so the server needs TLS and a token there. Pass --tls-cert and --tls-key, and "
         "leave out --no-auth.",
         options.host);
  }
  std::optional<TlsIdentity> tls;
  if (options.certificate_file) tls = {ReadText(*options.certificate_file), ReadText(*options.key_file)};
  std::string parameters = tls ? ";use_ssl=true" : "";

  std::optional<std::string> token = options.token;
  if (!token && !options.no_auth) {
    const char* inherited = std::getenv("SPARK_CONNECT_AUTHENTICATE_TOKEN");
    const bool is_inherited = inherited != nullptr && *inherited != '\0';
    token = is_inherited ? inherited : RandomHex(kTokenBytes);
    if (!is_inherited) parameters += ";token=" + *token;
  }
  const std::string host = options.host.contains(':') ? Format("[{}]", options.host) : options.host;
  const int port = StartRpcServer(Format("{}:{}", host, options.port), token, tls);
  return Format("sc://{}:{}{}{}", host, port, parameters.empty() ? "" : "/", parameters);
}

/// A descriptor that becomes readable at a signal to stop.
int WatchSignals() {
  static const int kEvent = eventfd(0, EFD_CLOEXEC);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    const auto before = std::signal(number, [](int /*number*/) { eventfd_write(kEvent, 1); });
    if (before == SIG_IGN && number == SIGHUP) std::signal(number, SIG_IGN);  // As under nohup.
  }
  return kEvent;
}

/// Shrinks an idle server once after its last call, and again whenever something that it kept has expired.
class IdleShrinker {
 public:
  void Tend() {
    const std::optional<Moment> idle_since = RpcIdleSince();
    if (!idle_since || Moment::clock::now() - *idle_since < kIdleAfter) return;
    if (*idle_since == idle_since_ && MemoryBudget::Used() == used_) return;
    ReturnFreedMemory();
    idle_since_ = *idle_since;
    used_ = MemoryBudget::Used();
  }

 private:
  Moment idle_since_;
  size_t used_ = 0;
};

void TendUntilStopped(int signals, bool exit_with_stdin) {
  IdleShrinker shrinker;
  std::array<pollfd, 2> watched{
      {{.fd = signals, .events = POLLIN}, {.fd = exit_with_stdin ? STDIN_FILENO : -1, .events = POLLIN}}};
  while (true) {
    if (poll(watched.data(), watched.size(), kTendingMilliseconds) > 0) {
      std::array<char, BUFSIZ> ignored{};
      if (watched[0].revents != 0 || read(STDIN_FILENO, ignored.data(), ignored.size()) <= 0) return;
    }
    try {
      TendSessions();
      shrinker.Tend();
    } catch (const QueryError& error) {
      std::fprintf(stderr, "%s\n", error.what());  // A full memory budget is no reason to stop serving.
    }
  }
}

}  // namespace

void RunServer(const ServerOptions& options, const Settings& settings) {
  if (options.token && options.token->empty()) Fail(kInvalidServerOptions, "The token is empty.");
  const int signals = WatchSignals();
  StartSessions(settings);
  const std::string address = options.socket ? ListenOnSocket(*options.socket, options.token) : ListenOnPort(options);
  std::printf("Serving Spark Connect at %s\n", address.c_str());
  std::fflush(stdout);

  RunOnDeepStack([&] {
    TendUntilStopped(signals, options.exit_with_stdin);
    if (options.socket) unlink(options.socket->c_str());
    CloseAllSessions();
    StopRpcCalls(kStoppingPatience);
  });
}

}  // namespace firesteel::core
