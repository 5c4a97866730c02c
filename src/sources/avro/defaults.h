#pragma once

#include <nlohmann/json_fwd.hpp>

#include "sources/avro/schema.h"

namespace firesteel::core::avro_files {

/// A field's default as a file would store it. Nothing if it is no value of the type.
std::optional<std::string> EncodeDefault(const Node& node, const nlohmann::json& value);

}  // namespace firesteel::core::avro_files
