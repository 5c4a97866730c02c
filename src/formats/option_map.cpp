#include "formats/option_map.h"

#include "formats/numbers.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kInvalidOptionValue{"INVALID_OPTION_VALUE", "22023", ErrorKind::kIllegalArgument};

}  // namespace

void OptionMap::Set(std::string_view key, std::string_view value) { values_[AsciiLower(key)] = value; }

std::optional<std::string> OptionMap::Find(std::string_view key) const {
  const auto found = values_.find(AsciiLower(key));
  if (found == values_.end()) return std::nullopt;
  return found->second;
}

std::optional<std::string> OptionMap::Find(std::string_view key, std::string_view alias) const {
  return Find(key).or_else([&] { return Find(alias); });
}

std::optional<uint64_t> OptionMap::FindCount(std::string_view key) const {
  const std::optional<std::string> value = Find(key);
  if (!value) return std::nullopt;
  const int64_t count = ParseInteger(*value).value_or(-1);
  if (count < 0) FailInvalidOption(key, *value, "a whole number, 0 or more");
  return count;
}

std::optional<bool> OptionMap::FindBoolean(std::string_view key) const {
  const std::optional<std::string> value = Find(key);
  if (!value) return std::nullopt;
  if (EqualsIgnoreCase(*value, "true")) return true;
  if (EqualsIgnoreCase(*value, "false")) return false;
  FailInvalidOption(key, *value, "true or false");
}

void OptionMap::Refuse(std::string_view key, std::optional<std::string_view> supported_value) const {
  const std::optional<std::string> value = Find(key);
  if (!value || (supported_value && EqualsIgnoreCase(*value, *supported_value))) return;
  Fail(kUnsupportedFeature, "The option {}='{}' is not supported yet. Leave it unset.", key, *value);
}

TimeZone FindTimeZone(const OptionMap& options, const Settings& settings) {
  const std::optional<std::string> zone = options.Find("timeZone");
  return zone ? TimeZone::Named(*zone) : SessionTimeZone(settings);
}

void FailInvalidOption(std::string_view key, std::string_view value, std::string_view expected) {
  Fail(kInvalidOptionValue, "The option {} cannot be '{}': it must be {}.", key, value, expected);
}

}  // namespace firesteel::core
