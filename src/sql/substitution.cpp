#include "sql/substitution.h"

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "plan/warehouse_setting.h"

namespace firesteel::core {
namespace {

const Setting<bool> kSubstitute{"spark.sql.variable.substitute", "true"};

constexpr auto kSettingPrefixes = std::to_array<std::string_view>({"spark", "sparkconf", "hivevar", "hiveconf"});
constexpr size_t kMostAddedMebibytes = 256;

std::string SettingText(std::string_view key, const Settings& settings) {
  return settings.Find(key).value_or(key == kWarehouseKey ? DefaultWarehouseUri() : "");
}

/// Nothing if the reference stays as it is written.
std::optional<std::string> ValueOf(std::string_view reference, const Settings& settings) {
  if (reference.empty()) return std::nullopt;
  const size_t colon = reference.find(':');
  if (colon == std::string_view::npos) return SettingText(reference, settings);
  const std::string_view prefix = reference.substr(0, colon);
  if (prefix == "env" || prefix == "system") {
    // A server's environment may hold secrets that its clients must not read.
    Fail(kUnsupportedFeature, "${{{}}} cannot be read from SQL. Pass the value as a setting or a parameter.",
         reference);
  }
  if (!std::ranges::contains(kSettingPrefixes, prefix)) return std::nullopt;
  return SettingText(reference.substr(colon + 1), settings);
}

}  // namespace

Origin SubstituteSettings(const Origin& source, const Settings& settings) {
  const std::string_view sql = std::string_view(*source.sql).substr(source.begin, source.end - source.begin);
  if (!sql.contains("${") || !settings.Get(kSubstitute)) return source;

  std::string text;
  size_t copied = 0;
  for (size_t open = sql.find("${"), close = 0; open != std::string_view::npos; open = sql.find("${", close)) {
    close = sql.find_first_of("} \t\r\n", open);
    if (close == std::string_view::npos || sql[close] != '}') continue;
    const std::optional<std::string> value = ValueOf(sql.substr(open + 2, close - open - 2), settings);
    if (!value) continue;
    text.append(sql.substr(copied, open - copied)).append(*value);
    copied = close + 1;
    if (text.size() > sql.size() + (kMostAddedMebibytes << 20U)) {
      Fail(kUnsupportedFeature, "Settings may add at most {} MiB to a statement.", kMostAddedMebibytes);
    }
  }
  text.append(sql.substr(copied));
  const auto size = static_cast<uint32_t>(text.size());
  return {std::make_shared<const std::string>(std::move(text)), 0, size};
}

}  // namespace firesteel::core
