#include "session/redaction.h"

#include <re2/re2.h>

#include "base/secrets.h"

namespace firesteel::core {
namespace {

void CheckPattern(std::string_view key, std::string_view text) {
  if (!RE2(text, RE2::Quiet).ok()) FailInvalidSetting(key, text, "a regular expression without lookaround");
}

const Setting<std::string> kSecrets{"spark.redaction.regex", "(?i)secret|password|token|access[.]?key", CheckPattern};
const Setting<std::string> kSecretOptions{"spark.sql.redaction.options.regex", "(?i)url", CheckPattern};
const Setting<std::string> kSecretText{"spark.redaction.string.regex", "", CheckPattern};
const Setting<std::string> kSecretPlanText{"spark.sql.redaction.string.regex", "", CheckPattern};

}  // namespace

std::string Redact(const std::string& key, const std::string& value, const Settings& settings) {
  const auto matches = [&](const Setting<std::string>& setting) {
    const RE2 pattern(settings.Get(setting));
    return RE2::PartialMatch(key, pattern) || RE2::PartialMatch(value, pattern);
  };
  return NamesStoreKey(key) || matches(kSecrets) || matches(kSecretOptions) ? std::string(kRedacted)
                                                                            : RedactUrls(value);
}

std::string RedactPlan(std::string text, const Settings& settings) {
  std::string pattern = settings.Get(kSecretPlanText);
  if (pattern.empty()) pattern = settings.Get(kSecretText);
  if (!pattern.empty()) RE2::GlobalReplace(&text, RE2(pattern), kRedacted);
  return RedactUrls(std::move(text));
}

}  // namespace firesteel::core
