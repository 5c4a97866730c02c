#pragma once

#include <optional>
#include <string_view>

#include "column/data_type.h"

namespace firesteel::core {

/// The type that Spark's DataType.json() wrote as `text`, if it is such text. A user-defined type gives its storage.
std::optional<DataType> ParseTypeJson(std::string_view text);

}  // namespace firesteel::core
