#pragma once

#include <cstdint>
#include <string_view>

#include "formats/json/tape.h"
#include "formats/text_output.h"

// Single values as JSON text, as Spark writes them.
namespace firesteel::core {

/// Which characters are written as \uXXXX, besides control characters.
enum class JsonEscaping : uint8_t { kMinimal, kSurrogatePairs, kAllButAscii };

/// Bytes that are not UTF-8 become U+FFFD.
void WriteJsonString(std::string_view text, JsonEscaping escaping, TextOutput& out);

/// As a string of Base64.
void WriteJsonBytes(std::string_view bytes, TextOutput& out);

/// NaN and the infinities become strings.
void WriteJsonDouble(double value, TextOutput& out);
void WriteJsonFloat(float value, TextOutput& out);

/// A parsed value in its normal form: no blanks, double quotes, and each fraction as the nearest double.
void WriteJsonNode(const JsonNode& node, JsonEscaping escaping, TextOutput& out);

/// What a value reads as when it is asked for as text: a string's content, else its JSON, for which `scratch` is
/// reused.
std::string_view JsonAsText(const JsonNode& node, TextOutput& scratch);

}  // namespace firesteel::core
