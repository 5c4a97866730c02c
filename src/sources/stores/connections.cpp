#include "sources/stores/connections.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <mutex>

#include "base/hash.h"
#include "sources/module_loading.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kBadUrl{"INVALID_STORE_URL", "42K03", ErrorKind::kIllegalArgument};

struct Scheme {
  std::string_view name;
  StoreKind kind;
  std::string_view settings;  ///< What the keys of its settings start with.
};

constexpr auto kSchemes = std::to_array<Scheme>({
    {"s3", StoreKind::kS3, "fs.s3"},
    {"s3a", StoreKind::kS3, "fs.s3"},
    {"s3n", StoreKind::kS3, "fs.s3"},
    {"gs", StoreKind::kGoogle, "fs.gs."},
    {"abfs", StoreKind::kAzure, "fs.azure."},
    {"abfss", StoreKind::kAzure, "fs.azure."},
    {"wasb", StoreKind::kAzure, "fs.azure."},
    {"wasbs", StoreKind::kAzure, "fs.azure."},
    {"hdfs", StoreKind::kHadoop, "dfs."},
});

const Scheme* FindScheme(std::string_view path) {
  const size_t end = path.find(":/");
  if (end == std::string_view::npos) return nullptr;
  const auto* found = std::ranges::find(kSchemes, AsciiLower(path.substr(0, end)), &Scheme::name);
  return found == kSchemes.end() ? nullptr : found;
}

/// The messages leave the URL out, as a key may be anywhere in it.
void CheckAuthority(const Scheme& scheme, std::string_view authority) {
  if (scheme.kind == StoreKind::kHadoop) {
    if (authority.contains('@')) Fail(kBadUrl, "An hdfs URL cannot name a user. Set HADOOP_USER_NAME.");
    return;
  }
  const bool is_azure = scheme.kind == StoreKind::kAzure;
  if (authority.substr(0, authority.find('@')).contains(':') || (!is_azure && authority.contains('@'))) {
    Fail(kBadUrl, "A {} URL cannot hold credentials or a port. Give them as settings, such as {}.", scheme.name,
         is_azure ? "fs.azure.account.key" : "fs.s3a.access.key and fs.s3a.endpoint");
  }
  if (authority.empty() || authority.starts_with('@') || (is_azure && !authority.contains('@'))) {
    Fail(kBadUrl, "The URL must start with {}://{}.", scheme.name, is_azure ? "CONTAINER@ACCOUNT_HOST" : "BUCKET");
  }
}

/// Least important first, as Spark merges them into Hadoop's configuration.
std::vector<Option> SettingsFor(const Scheme& scheme, std::span<const Option> options, const Settings& settings) {
  constexpr std::string_view kHadoopPrefix = "spark.hadoop.";
  std::vector<Option> found;
  const auto add = [&](std::string_view key, const std::string& value) {
    if (AsciiLower(key).starts_with(scheme.settings)) found.push_back({std::string(key), value});
  };
  for (const auto& [key, value] : settings.entries()) {
    if (key.starts_with(kHadoopPrefix)) add(std::string_view(key).substr(kHadoopPrefix.size()), value);
  }
  for (const auto& [key, value] : settings.entries()) add(key, value);
  for (const auto& [key, value] : options) add(key, value);
  return found;
}

struct Connection {
  std::unique_ptr<ObjectStore> store;
  std::vector<Option> settings;
};

struct Connections {
  std::mutex mutex;
  std::map<StoreId, Connection> stores;
};

Connections& AllConnections() {
  static auto* connections = new Connections;  // Never destroyed, since the clients' libraries go first.
  return *connections;
}

const Connection& ConnectionOf(StoreId id) {
  Connections& connections = AllConnections();
  const std::scoped_lock lock(connections.mutex);
  const auto found = connections.stores.find(id);
  Check(found != connections.stores.end(), "this process has connected to the store");
  return found->second;
}

}  // namespace

std::optional<std::string> NormalStoreUrl(std::string_view path) {
  const Scheme* scheme = FindScheme(path);
  if (scheme == nullptr) return std::nullopt;
  path.remove_prefix(scheme->name.size() + 1);
  std::string_view authority;
  if (path.starts_with("//")) {
    authority = path.substr(2, path.find('/', 2) - 2);
    path.remove_prefix(2 + authority.size());
  }
  CheckAuthority(*scheme, authority);
  std::string key = std::filesystem::path(Format("/./{}", path)).lexically_normal();
  if (key.ends_with('/')) key.pop_back();
  return Format("{}://{}{}", scheme->name, authority, key);
}

std::string_view StoreRoot(std::string_view url) { return url.substr(0, url.find('/', url.find("://") + 3)); }

StoreId ConnectTo(std::string_view url, std::span<const Option> options, const Settings& settings) {
  const Scheme& scheme = *FindScheme(url);
  const std::string_view root = StoreRoot(url);
  const StoreAddress address{.kind = scheme.kind,
                             .scheme = std::string(scheme.name),
                             .authority = std::string(root.substr(root.find("://") + 3)),
                             .settings = SettingsFor(scheme, options, settings)};
  StoreId id = HashBytes(root);
  for (const auto& [key, value] : address.settings) {
    id = CombineHashes(CombineHashes(id, HashBytes(key)), HashBytes(value));
  }
  id |= 1U;  // Never kLocalStore.

  Connections& connections = AllConnections();
  if (const std::scoped_lock lock(connections.mutex); connections.stores.contains(id)) return id;
  static const auto& module = *static_cast<const StoreModule*>(LoadFromModule("cloud", "kFiresteelStores"));
  std::unique_ptr<ObjectStore> store = module.connect(address);
  const std::scoped_lock lock(connections.mutex);
  connections.stores.try_emplace(id, std::move(store), address.settings);
  return id;
}

ObjectStore& StoreOf(StoreId id) { return *ConnectionOf(id).store; }

std::vector<Option> SettingsOfStore(StoreId id) {
  return id == kLocalStore ? std::vector<Option>() : ConnectionOf(id).settings;
}

}  // namespace firesteel::core
