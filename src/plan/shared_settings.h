#pragma once

#include <string>
#include <string_view>

#include "base/settings.h"
#include "base/text.h"

// Settings that several layers read.
namespace firesteel::core {

/// Names and files are bound when a DataFrame is made, as in classic PySpark. The Python launcher sets it.
inline const Setting<bool> kClassicBinding{"spark.firesteel.classicBinding", "false"};

inline void CheckOverwriteMode(std::string_view key, std::string_view text) {
  if (!EqualsIgnoreCase(text, "STATIC") && !EqualsIgnoreCase(text, "DYNAMIC")) {
    FailInvalidSetting(key, text, "STATIC or DYNAMIC");
  }
}

inline const Setting<std::string> kOverwriteMode{"spark.sql.sources.partitionOverwriteMode", "STATIC",
                                                 CheckOverwriteMode};

}  // namespace firesteel::core
