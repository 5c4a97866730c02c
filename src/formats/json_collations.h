#pragma once

#include <nlohmann/json_fwd.hpp>

#include "column/data_type.h"

namespace firesteel::core {

/// In the JSON of a schema, a field keeps its collations in its metadata, by path: {"tags.element": "icu.de"}. This
/// gives the field with them in its type instead, as "string collate de".
nlohmann::ordered_json WithCollationsInType(nlohmann::ordered_json field);

/// Adds the collations of `field` to its `metadata` in that form.
void AddCollations(const Field& field, nlohmann::ordered_json& metadata);

}  // namespace firesteel::core
