#include "sources/file_defaults.h"

namespace firesteel::core {

void CheckFileDefaults(std::string_view key, std::string_view text) {
  if (text != "safe" && text != "spark") FailInvalidSetting(key, text, "safe or spark");
}

std::vector<Option> WithFileDefaults(std::span<const Option> options, std::span<const Option> spark_defaults,
                                     const Settings& settings) {
  std::vector<Option> all;
  if (settings.Get(kFileDefaults) == "spark") all.assign(spark_defaults.begin(), spark_defaults.end());
  all.insert(all.end(), options.begin(), options.end());
  return all;
}

}  // namespace firesteel::core
