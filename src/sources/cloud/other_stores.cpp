#include <arrow/filesystem/azurefs.h>
#include <arrow/filesystem/gcsfs.h>
#include <arrow/filesystem/hdfs.h>

#include <fstream>
#include <iterator>

#include "formats/option_map.h"
#include "sources/cloud/clients.h"

namespace firesteel::core::cloud {
namespace {

using arrow::fs::AzureOptions;
using arrow::fs::GcsOptions;

GcsOptions GoogleCredentials(const OptionMap& settings) {
  const std::string type = AsciiUpper(settings.Find("fs.gs.auth.type").value_or(""));
  if (type == "UNAUTHENTICATED") return GcsOptions::Anonymous();
  if (const std::optional<std::string> path = settings.Find("fs.gs.auth.service.account.json.keyfile")) {
    std::ifstream file(*path);
    if (!file) FailInvalidSetting("fs.gs.auth.service.account.json.keyfile", *path, "a file that can be read");
    return GcsOptions::FromServiceAccountCredentials({std::istreambuf_iterator(file), {}});
  }
  if (!type.empty() && type != "APPLICATION_DEFAULT" && type != "COMPUTE_ENGINE") {
    FailUnsupportedSetting("fs.gs.auth.type", "Use a JSON key file, APPLICATION_DEFAULT or UNAUTHENTICATED.");
  }
  return GcsOptions::Defaults();
}

/// Each setting is for one account if its key ends in the account's host.
arrow::Status SetAzureCredentials(const OptionMap& settings, const std::string& container, const std::string& host,
                                  AzureOptions& options) {
  const auto find = [&](std::string_view name) {
    return settings.Find(Format("fs.azure.{}.{}", name, host), Format("fs.azure.{}", name));
  };
  const std::string type = AsciiLower(find("account.auth.type").value_or(""));
  if (const auto key = find("account.key"); key && (type.empty() || type == "sharedkey")) {
    return options.ConfigureAccountKeyCredential(*key);
  }
  const auto token = find("sas.fixed.token").or_else([&] { return find("sas." + container); });
  if (token && (type.empty() || type == "sas")) return options.ConfigureSASCredential(*token);
  if (!type.empty() && type != "oauth") {
    FailUnsupportedSetting("fs.azure.account.auth.type", "Use SharedKey with a key, SAS with a fixed token, or OAuth.");
  }
  const std::optional<std::string> secret = find("account.oauth2.client.secret");
  if (!secret) return options.ConfigureDefaultCredential();
  // As in https://login.microsoftonline.com/TENANT/oauth2/token.
  std::string tenant = find("account.oauth2.client.endpoint").value_or("");
  tenant = tenant.substr(0, tenant.find("/oauth2"));
  return options.ConfigureClientSecretCredential(tenant.substr(tenant.rfind('/') + 1),
                                                 find("account.oauth2.client.id").value_or(""), *secret);
}

}  // namespace

Client ConnectToGoogle(const StoreAddress& address) {
  constexpr double kRetrySeconds = 60;
  const OptionMap settings(address.settings);
  for (const std::string_view key : {"fs.gs.encryption.key", "fs.gs.auth.impersonation.service.account",
                                     "fs.gs.auth.service.account.private.key", "fs.gs.requester.pays.project.id"}) {
    if (settings.Find(key)) FailUnsupportedSetting(key, "Leave it unset.");
  }
  GcsOptions options = GoogleCredentials(settings);
  options.project_id = settings.Find("fs.gs.project.id");
  options.retry_limit_seconds = kRetrySeconds;
  if (std::optional<std::string> url = settings.Find("fs.gs.storage.root.url")) {
    const size_t end = url->find("://");
    if (end == std::string::npos) FailInvalidSetting("fs.gs.storage.root.url", *url, "an http or https URL");
    if (url->ends_with('/')) url->pop_back();
    options.scheme = url->substr(0, end);
    options.endpoint_override = url->substr(end + 3);
  }
  return {.files = Expect(arrow::fs::GcsFileSystem::Make(options), "connect to", address.authority),
          .root = address.authority,
          .lists_subfolders = false};
}

Client ConnectToAzure(const StoreAddress& address) {
  const OptionMap settings(address.settings);
  const std::string container = address.authority.substr(0, address.authority.find('@'));
  const std::string host = address.authority.substr(container.size() + 1);
  AzureOptions options;
  options.background_writes = false;
  options.account_name = host.substr(0, host.find('.'));
  if (const std::optional<std::string> url = settings.Find("fs.azure.abfs.endpoint")) {
    // An emulator or a gateway, whose paths start with the account.
    options.blob_storage_authority = options.dfs_storage_authority = *url;
  } else if (const size_t suffix = host.find('.', options.account_name.size() + 1); suffix != std::string::npos) {
    options.blob_storage_authority = ".blob" + host.substr(suffix);
    options.dfs_storage_authority = ".dfs" + host.substr(suffix);
  }
  if (!address.scheme.ends_with("ss") && address.scheme != "wasbs" &&
      !settings.FindBoolean("fs.azure.always.use.https").value_or(true)) {
    options.blob_storage_scheme = options.dfs_storage_scheme = "http";
  }
  Expect(SetAzureCredentials(settings, container, host, options), "connect to", address.authority);
  return {Expect(arrow::fs::AzureFileSystem::Make(options), "connect to", address.authority), container};
}

Client ConnectToHadoop(const StoreAddress& address) {
  const std::string url = Format("hdfs://{}", address.authority.empty() ? "default" : address.authority);
  arrow::fs::HdfsOptions options = Expect(arrow::fs::HdfsOptions::FromUri(url), "connect to", url);
  if (address.authority.empty()) options.ConfigureEndPoint("default", 0);
  options.ConfigureReplication(0);  // The cluster's own.
  for (const auto& [key, value] : address.settings) options.ConfigureExtraConf(key, value);
  return {Expect(arrow::fs::HadoopFileSystem::Make(options), "load Hadoop's libhdfs and connect to", url), ""};
}

}  // namespace firesteel::core::cloud
