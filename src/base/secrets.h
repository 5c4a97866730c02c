#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// What no message may show, whatever the settings.
namespace firesteel::core {

inline constexpr std::string_view kRedacted = "*********(redacted)";

/// Whether `key` is like password or fs.s3a.secret.key.
bool NamesSecret(std::string_view key);

/// Whether `key` names a store's credential that Spark's own pattern would miss, such as fs.azure.account.key.
bool NamesStoreKey(std::string_view key);

/// `text` without the credentials of the URLs in it: user:password@, and parameters such as sig=.
std::string RedactUrls(std::string text);

struct TextSpan {
  size_t begin;
  size_t end;
};

/// Where SQL text has credentials in URLs, or the values of keys that name secrets. It need not be valid SQL.
std::vector<TextSpan> FindSecrets(std::string_view sql);

/// Replaces each `secret` in `text`.
void ReplaceAll(std::string& text, std::string_view secret, std::string_view replacement);

}  // namespace firesteel::core
