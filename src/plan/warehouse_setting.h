#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace firesteel::core {

inline constexpr std::string_view kWarehouseKey = "spark.sql.warehouse.dir";

/// What that setting is said to be while it is unset.
inline std::string DefaultWarehouseUri() { return "file:" + std::filesystem::absolute("spark-warehouse").string(); }

}  // namespace firesteel::core
