#pragma once

#include <string>
#include <string_view>

#include "base/settings.h"

namespace firesteel::core {

/// The one catalog.
inline constexpr std::string_view kCatalogName = "spark_catalog";
inline constexpr std::string_view kDefaultDatabase = "default";

/// The session puts this in each query's own settings, and so a view remembers the database that it was defined in.
inline const Setting<std::string> kCurrentDatabase{"spark.firesteel.internal.currentDatabase", kDefaultDatabase};

}  // namespace firesteel::core
