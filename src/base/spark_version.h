#pragma once

#include <string_view>

namespace firesteel::core {

/// The release of Spark whose answers Firesteel gives.
inline constexpr std::string_view kSparkVersion = "4.1.2";

}  // namespace firesteel::core
