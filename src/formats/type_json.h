#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "column/data_type.h"

namespace firesteel::core {

/// The type that Spark's DataType.json() wrote as `text`, if it is such text. A user-defined type gives its storage.
std::optional<DataType> ParseTypeJson(std::string_view text);

/// Spark's typeName: "integer", "decimal(9,2)", "array".
std::string TypeName(const DataType& type);

/// As Spark's DataType.json() writes it, with each field's metadata and collations.
std::string TypeToJson(const DataType& type);

}  // namespace firesteel::core
