#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>

namespace firesteel::core {

/// The largest request, as in Spark.
inline constexpr size_t kMaxRequestBytes = size_t{128} << 20U;

struct TlsIdentity {
  std::string certificate_chain;
  std::string private_key;
};

/// Serves every RpcMethod at `address`, "HOST:PORT" or "unix:PATH", for as long as the process lives. Gives the port.
/// Calls that do not bear `token` are refused.
int StartRpcServer(const std::string& address, std::optional<std::string> token, const std::optional<TlsIdentity>& tls);

/// When the last handler returned. Nothing, while any is running.
std::optional<std::chrono::steady_clock::time_point> RpcIdleSince();

/// Abandons every call and refuses new ones, then waits up to `patience` for the handlers to return.
void StopRpcCalls(std::chrono::milliseconds patience);

}  // namespace firesteel::core
