#include "cluster/application.h"

#include <re2/re2.h>

#include <chrono>
#include <cstdlib>
#include <mutex>
#include <nlohmann/json.hpp>
#include <utility>

#include "cluster/ray_transport.h"
#include "exec/spill/scratch_file.h"
#include "scheduler/cluster/cluster.h"

namespace firesteel::core {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kVariablePrefix = "spark.executorEnv.";
constexpr int64_t kMebibyte = 1 << 20;
constexpr int64_t kLeastExecutorBytes = 16 * kMebibyte;

const Setting<std::string> kPython{"spark.firesteel.cluster.python", ""};

struct Application {
  std::mutex joining;  ///< Held for as long as that takes.
  std::string url;     ///< Guarded by joining.

  std::mutex mutex;
  std::shared_ptr<Cluster> cluster;  ///< Guarded by mutex.
};

Application& ThisApplication() {
  static auto* const kApplication = new Application;
  return *kApplication;
}

/// Null for a URL of another kind.
Json ParseLocalCluster(std::string_view url) {
  static const RE2 kPattern(R"(local-cluster\[\s*([1-9]\d{0,2})\s*,\s*([1-9]\d{0,3})\s*,\s*([1-9]\d{0,8})\s*\])");
  int64_t workers = 0;
  int64_t cores = 0;
  int64_t mebibytes = 0;
  if (!RE2::FullMatch(url, kPattern, &workers, &cores, &mebibytes)) return nullptr;
  return {{"workers", workers}, {"cores", cores}, {"memory", mebibytes * kMebibyte}};
}

/// 0 if it is not set. These are not declared, since they mean nothing on one machine and have no default.
int64_t CountOf(std::string_view key, const Settings& settings) {
  const std::optional<std::string> text = settings.Find(key);
  if (!text) return 0;
  const auto count = ParseSetting<int64_t>(key, *text);
  if (count < 1) FailInvalidSetting(key, *text, "a number above zero");
  return count;
}

int64_t ExecutorMemory(const Settings& settings) {
  constexpr std::string_view kKey = "spark.executor.memory";
  const std::optional<std::string> text = settings.Find(kKey);
  if (!text) return 0;
  const bool has_unit = text->find_first_not_of("0123456789") != std::string::npos;
  const int64_t bytes = ParseSetting<ByteSize>(kKey, has_unit ? *text : *text + "m").bytes;
  if (bytes < kLeastExecutorBytes) FailInvalidSetting(kKey, *text, "a size of at least 16m");
  return bytes;
}

Json Demand(const Settings& settings) {
  const int64_t executor_cores = CountOf("spark.executor.cores", settings);
  const int64_t most_cores = CountOf("spark.cores.max", settings);
  if (most_cores > 0 && most_cores < executor_cores) {
    FailInvalidSetting("spark.cores.max", std::to_string(most_cores), "at least spark.executor.cores");
  }
  return {{"executor_cores", executor_cores},
          {"executor_memory", ExecutorMemory(settings)},
          {"instances", CountOf("spark.executor.instances", settings)},
          {"most_cores", most_cores}};
}

Json ExecutorVariables(const Settings& settings) {
  Json variables = Json::object();
  for (const auto& [key, text] : settings.entries()) {
    if (key.starts_with(kVariablePrefix)) variables[key.substr(kVariablePrefix.size())] = text;
  }
  return variables;
}

/// The setting that asks for encrypted traffic, or nothing.
std::string_view SettingThatNeedsTls(const Settings& settings) {
  for (const std::string_view key :
       {"spark.ssl.rpc.enabled", "spark.network.crypto.enabled", "spark.authenticate.enableSaslEncryption"}) {
    if (ParseSetting<bool>(key, settings.Find(key).value_or("false"))) return key;
  }
  return {};
}

double SecondsOf(std::chrono::duration<double> duration) { return duration.count(); }

/// python/firesteel/cluster reads it, and passes "setup" on to each executor.
std::string BridgeRequest(std::string_view url, const Settings& settings) {
  const Json request{{"master", url},
                     {"local_cluster", ParseLocalCluster(url)},
                     {"demand", Demand(settings)},
                     {"variables", ExecutorVariables(settings)},
                     {"local_folder", settings.Get(kLocalFolders)},
                     {"needs_tls", SettingThatNeedsTls(settings)},
                     {"setup", {{"version", FIRESTEEL_VERSION}, {"timeout", SecondsOf(kNetworkTimeout.Of(settings))}}}};
  return request.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string BridgeInterpreter(const Settings& settings) {
  if (std::string chosen = settings.Get(kPython); !chosen.empty()) return chosen;
  const char* usual = std::getenv("PYSPARK_PYTHON");
  return usual != nullptr ? usual : "python3";
}

}  // namespace

bool IsClusterUrl(std::string_view url) {
  return url == "ray" || url.starts_with("spark://") || !ParseLocalCluster(url).is_null();
}

void JoinCluster(std::string_view url, const Settings& settings) {
  Application& application = ThisApplication();
  const std::scoped_lock joining(application.joining);
  if (application.url == url) return;
  if (!application.url.empty()) {
    Fail(kClusterUnavailable, "This process runs on {} already, so it cannot use {}.", application.url, url);
  }
  auto transport = std::make_unique<RayTransport>(BridgeInterpreter(settings), BridgeRequest(url, settings));
  RayTransport& bridge = *transport;
  const std::shared_ptr<Cluster> cluster = Cluster::Start(settings, std::move(transport));
  bridge.AwaitFirstExecutors();
  SetCluster(cluster);
  application.url = url;
  std::atexit(LeaveCluster);
  const std::scoped_lock lock(application.mutex);
  application.cluster = cluster;
}

void LeaveCluster() {
  Application& application = ThisApplication();
  const std::scoped_lock lock(application.mutex);
  if (const std::shared_ptr<Cluster> cluster = std::exchange(application.cluster, nullptr)) cluster->Stop();
}

}  // namespace firesteel::core
