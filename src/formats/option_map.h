#pragma once

#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>

#include "base/settings.h"
#include "formats/time_zone.h"

namespace firesteel::core {

/// The options of a reader, a writer or a function such as from_json, looked up without case.
class OptionMap {
 public:
  OptionMap() = default;

  /// Each has a key and a value. The last of a key counts.
  explicit OptionMap(const std::ranges::range auto& options) {
    for (const auto& option : options) Set(option.key, option.value);
  }

  void Set(std::string_view key, std::string_view value);

  std::optional<std::string> Find(std::string_view key) const;

  /// The value of `key`, else of its other name.
  std::optional<std::string> Find(std::string_view key, std::string_view alias) const;

  /// Throws unless the value is a whole number that is not negative.
  std::optional<uint64_t> FindCount(std::string_view key) const;

  /// Throws unless the value is true or false.
  std::optional<bool> FindBoolean(std::string_view key) const;

  /// Throws if the option is set to anything but `supported_value`, which asks for what happens anyway.
  void Refuse(std::string_view key, std::optional<std::string_view> supported_value = {}) const;

 private:
  std::map<std::string, std::string> values_;
};

/// The option timeZone, else the session's.
TimeZone FindTimeZone(const OptionMap& options, const Settings& settings);

[[noreturn]] void FailInvalidOption(std::string_view key, std::string_view value, std::string_view expected);

}  // namespace firesteel::core
