#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "base/text.h"

namespace firesteel::core {

/// Whether Spark has this format built in. The catalog records any of those, even one whose files cannot be read.
inline bool IsSparkFormat(std::string_view format) {
  constexpr auto kFormats =
      std::to_array<std::string_view>({"avro", "csv", "hive", "json", "orc", "parquet", "text", "xml"});
  return std::ranges::contains(kFormats, AsciiLower(format));
}

}  // namespace firesteel::core
