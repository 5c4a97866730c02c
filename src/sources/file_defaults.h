#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/settings.h"
#include "plan/data_source.h"

namespace firesteel::core {

void CheckFileDefaults(std::string_view key, std::string_view text);

/// Whose values apply to the file options that are left unset: "safe" or "spark".
inline const Setting<std::string> kFileDefaults{"spark.firesteel.fileDefaults", "safe", CheckFileDefaults};

/// `options`, after `spark_defaults` if the session asks for Spark's defaults.
std::vector<Option> WithFileDefaults(std::span<const Option> options, std::span<const Option> spark_defaults,
                                     const Settings& settings);

}  // namespace firesteel::core
