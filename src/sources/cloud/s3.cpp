#include <arrow/filesystem/s3fs.h>
#include <arrow/util/base64.h>
#include <arrow/util/key_value_metadata.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <ranges>

#include "formats/option_map.h"
#include "sources/cloud/clients.h"

namespace firesteel::core::cloud {
namespace {

using arrow::fs::S3Options;

constexpr ErrorClass kNoCredentials{"STORE_CREDENTIALS_MISSING", "28000", ErrorKind::kIllegalArgument};

/// The fs.s3a settings of one bucket, by the rest of their keys.
class S3Settings {
 public:
  explicit S3Settings(const StoreAddress& address) : all_(address.settings), bucket_(address.authority) {}

  static std::string Key(std::string_view name) { return Format("fs.s3a.{}", name); }

  /// An empty value counts as none.
  std::optional<std::string> Find(std::string_view name) const {
    const std::string value(Trim(all_.Find(Format("fs.s3a.bucket.{}.{}", bucket_, name), Key(name)).value_or("")));
    return value.empty() ? std::nullopt : std::optional(value);
  }

  /// Else under the name that the older s3n and s3 clients gave it.
  std::optional<std::string> FindKey(std::string_view name, std::string_view old_name) const {
    return Find(name).or_else([&] { return all_.Find(Format("fs.s3n.{}", old_name), Format("fs.s3.{}", old_name)); });
  }

  template <typename T>
  T Get(std::string_view name, std::string_view otherwise) const {
    return ParseSetting<T>(Key(name), Find(name).value_or(std::string(otherwise)));
  }

  /// Written as 500, 500ms, 30s, 2m or 1h.
  double Seconds(std::string_view name, std::string_view otherwise) const {
    static constexpr auto kUnits = std::to_array<std::pair<std::string_view, double>>(
        {{"", 1e-3}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}});
    const auto text = Get<std::string>(name, otherwise);
    uint32_t count = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    const auto* unit = std::ranges::find_if(kUnits, [&](const auto& each) { return each.first == end; });
    if (error != std::errc() || unit == kUnits.end()) FailInvalidSetting(Key(name), text, "a time such as 30s");
    return count * unit->second;
  }

 private:
  OptionMap all_;
  std::string bucket_;
};

void UseKeys(const S3Settings& settings, S3Options& options) {
  const std::optional<std::string> access_key = settings.FindKey("access.key", "awsAccessKeyId");
  const std::optional<std::string> secret_key = settings.FindKey("secret.key", "awsSecretAccessKey");
  if (!access_key || !secret_key) Fail(kNoCredentials, "Set both fs.s3a.access.key and fs.s3a.secret.key.");
  options.ConfigureAccessKey(*access_key, *secret_key, settings.Find("session.token").value_or(""));
}

bool HasKeys(const S3Settings& settings) {
  return settings.FindKey("access.key", "awsAccessKeyId") || settings.FindKey("secret.key", "awsSecretAccessKey");
}

void AssumeRole(const S3Settings& settings, S3Options& options) {
  const std::optional<std::string> role = settings.Find("assumed.role.arn");
  if (!role) Fail(kNoCredentials, "Set fs.s3a.assumed.role.arn to the role to assume.");
  for (const std::string_view name : {"access.key", "assumed.role.policy", "assumed.role.sts.endpoint"}) {
    if (settings.Find(name)) {
      FailUnsupportedSetting(S3Settings::Key(name), "A role is assumed as it is, with the SDK's own credentials.");
    }
  }
  options.ConfigureAssumeRoleCredentials(*role, settings.Get<std::string>("assumed.role.session.name", "firesteel"),
                                         settings.Get<std::string>("assumed.role.external.id", ""));
}

/// Hadoop's providers are Java classes. Those that are links of the SDK's chain stand for the chain.
void SetCredentials(const S3Settings& settings, S3Options& options) {
  static constexpr std::array kChainLinks = {
      "Default",   "EnvironmentVariable", "Profile",     "InstanceProfile", "IAMInstance",
      "Container", "EC2Container",        "WebIdentity", "SystemPropert",   "AWSCredentialsProviderChain"};
  const auto providers = settings.Get<std::string>("aws.credentials.provider", "Simple,Default");
  for (const auto& part : std::views::split(providers, ',')) {
    const std::string_view java_class = Trim(std::string_view(part));
    const std::string_view name = java_class.substr(java_class.rfind('.') + 1);
    if (name.starts_with("Simple") || name.starts_with("Temporary")) {
      if (HasKeys(settings)) return UseKeys(settings, options);
    } else if (name.starts_with("Anonymous")) {
      return options.ConfigureAnonymousCredentials();
    } else if (name.starts_with("AssumedRole")) {
      return AssumeRole(settings, options);
    } else if (std::ranges::any_of(kChainLinks, [&](const char* link) { return name.starts_with(link); })) {
      return options.ConfigureDefaultCredentials();
    } else {
      FailUnsupportedSetting("fs.s3a.aws.credentials.provider", "Java classes of your own cannot run. Leave it unset.");
    }
  }
  UseKeys(settings, options);
}

/// "eu-west-1" for "s3.eu-west-1.amazonaws.com".
std::optional<std::string> RegionOfEndpoint(std::string_view host) {
  const size_t end = host.find(".amazonaws.com");
  if (end == std::string_view::npos) return std::nullopt;
  if (host = host.substr(0, end); host.ends_with(".vpce")) host = host.substr(0, host.rfind('.'));
  const std::string_view label = host.substr(host.rfind('.') + 1);
  return std::string(label.starts_with("s3-") ? label.substr(3) : label);
}

void SetEndpoint(const S3Settings& settings, const std::string& bucket, S3Options& options) {
  std::string host = settings.Find("endpoint")
                         .or_else([] { return FindVariable("AWS_ENDPOINT_URL_S3"); })
                         .or_else([] { return FindVariable("AWS_ENDPOINT_URL"); })
                         .value_or("");
  options.scheme = settings.Get<bool>("connection.ssl.enabled", "true") ? "https" : "http";
  if (const size_t end = host.find("://"); end != std::string::npos) {
    options.scheme = AsciiLower(host.substr(0, end));
    host.erase(0, end + 3);
  }
  if (host.ends_with('/')) host.pop_back();
  std::optional<std::string> region = settings.Find("endpoint.region");
  if (host.empty() || host == "s3.amazonaws.com") {
    options.region = region ? *region : Expect(arrow::fs::ResolveS3BucketRegion(bucket), "find the region of", bucket);
    return;
  }
  options.endpoint_override = host;
  options.force_virtual_addressing = !settings.Get<bool>("path.style.access", "false") && host.contains('.');
  options.region = region.or_else([&] { return RegionOfEndpoint(host); })
                       .or_else([] { return FindVariable("AWS_REGION"); })
                       .value_or("us-east-1");
}

void SetNetwork(const S3Settings& settings, S3Options& options) {
  options.connect_timeout = settings.Seconds("connection.establish.timeout", "30s");
  options.request_timeout = settings.Seconds("connection.timeout", "200s");
  options.retry_strategy = arrow::fs::S3RetryStrategy::GetAwsDefaultRetryStrategy(
      std::clamp<int64_t>(settings.Get<int64_t>("attempts.maximum", "7"), 0, 20));
  if (const std::optional<std::string> proxy = settings.Find("proxy.host")) {
    const bool is_secure = settings.Get<bool>("proxy.ssl.enabled", "false");
    options.proxy_options = {.scheme = is_secure ? "https" : "http",
                             .host = *proxy,
                             .port = static_cast<int>(settings.Get<int64_t>("proxy.port", is_secure ? "443" : "80")),
                             .username = settings.Get<std::string>("proxy.username", ""),
                             .password = settings.Get<std::string>("proxy.password", "")};
  }
}

/// "bucket-owner-full-control" for "BucketOwnerFullControl".
std::string AclHeader(std::string_view name) {
  std::string header;
  for (const char letter : name) {
    if (letter >= 'A' && letter <= 'Z' && !header.empty()) header += '-';
    header += letter;
  }
  return AsciiLower(header);
}

void SetProtection(const S3Settings& settings, S3Options& options) {
  if (const std::optional<std::string> acl = settings.Find("acl.default")) {
    options.default_metadata = arrow::key_value_metadata({"ACL"}, {AclHeader(*acl)});
  }
  const std::optional<std::string> algorithm =
      settings.Find("encryption.algorithm").or_else([&] { return settings.Find("server-side-encryption-algorithm"); });
  if (!algorithm) return;
  if (algorithm != "SSE-C") {
    FailUnsupportedSetting("fs.s3a.encryption.algorithm", "Use SSE-C, or make it the bucket's default encryption.");
  }
  const std::optional<std::string> key =
      settings.Find("encryption.key").or_else([&] { return settings.Find("server-side-encryption.key"); });
  if (!key) Fail(kNoCredentials, "SSE-C needs fs.s3a.encryption.key.");
  options.sse_customer_key = arrow::util::base64_decode(*key);
}

/// The rest of Hadoop's settings tune its own client, and change no result.
void RefuseUnsupported(const S3Settings& settings) {
  for (const std::string_view name : {"accesspoint.arn", "create.storage.class", "custom.signers",
                                      "delegation.token.binding", "security.credential.provider.path"}) {
    if (settings.Find(name)) FailUnsupportedSetting(S3Settings::Key(name), "Leave it unset.");
  }
  for (const std::string_view name : {"endpoint.fips", "requester.pays.enabled"}) {
    if (settings.Get<bool>(name, "false")) FailUnsupportedSetting(S3Settings::Key(name), "Leave it unset.");
  }
}

/// The SDK must be shut down before the statics that making a client creates are destroyed, so that is arranged after.
struct SdkUse {
  SdkUse() {
    static const arrow::Status kStarted = arrow::fs::InitializeS3({.log_level = arrow::fs::S3LogLevel::Off});
    Expect(kStarted, "start", "the S3 client");
  }
  SdkUse(const SdkUse&) = delete;
  SdkUse& operator=(const SdkUse&) = delete;
  ~SdkUse() {
    static_cast<void>(std::atexit([] { static_cast<void>(arrow::fs::EnsureS3Finalized()); }));
  }
};

}  // namespace

Client ConnectToS3(const StoreAddress& address) {
  const SdkUse sdk;
  const S3Settings settings(address);
  RefuseUnsupported(settings);
  S3Options options;
  options.background_writes = false;  // Arrow would queue any amount of memory.
  options.allow_delayed_open = true;  // A small object then takes one request.
  SetNetwork(settings, options);
  SetProtection(settings, options);
  SetCredentials(settings, options);
  SetEndpoint(settings, address.authority, options);
  return {Expect(arrow::fs::S3FileSystem::Make(options), "connect to", address.authority), address.authority};
}

}  // namespace firesteel::core::cloud
