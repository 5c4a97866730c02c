#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/settings.h"
#include "formats/time_zone.h"
#include "plan/data_source.h"

namespace firesteel::core {

void CheckFileDefaults(std::string_view key, std::string_view text);

/// Whose values apply to the file options that are left unset: "safe" or "spark".
inline const Setting<std::string> kFileDefaults{"spark.firesteel.fileDefaults", "safe", CheckFileDefaults};

/// `options`, after `spark_defaults` if the session asks for Spark's defaults.
std::vector<Option> WithFileDefaults(std::span<const Option> options, std::span<const Option> spark_defaults,
                                     const Settings& settings);

/// A reader's or a writer's options, looked up without case.
class OptionMap {
 public:
  explicit OptionMap(std::span<const Option> options);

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
