#pragma once

#include "column/variant.h"
#include "formats/json/tape.h"
#include "formats/text_output.h"
#include "formats/time_zone.h"
#include "formats/variant_builder.h"

namespace firesteel::core {

/// False if the node is a blank or malformed document, or repeats a key that `builder` does not let it repeat.
[[nodiscard]] bool AddJson(const JsonNode& node, VariantBuilder& builder);

/// `zone` is for timestamps.
void WriteVariantJson(VariantView value, const TimeZone& zone, TextOutput& out);

/// The JSON of each row.
Vector VariantsToJson(const Vector& variants, const TimeZone& zone);

}  // namespace firesteel::core
