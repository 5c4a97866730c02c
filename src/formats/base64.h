#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace firesteel::core {

constexpr size_t Base64Size(size_t bytes) { return (bytes + 2) / 3 * 4; }

/// Writes Base64Size(bytes.size()) characters, with padding and without line breaks. Returns their end.
char* WriteBase64(std::string_view bytes, char* out);

bool IsBase64Digit(char character);

/// As Java's MIME decoder: characters outside the alphabet are skipped, and padding may be left out. `out` has room for
/// text.size() bytes. Returns how many were written, or nothing if the text ends wrongly.
std::optional<size_t> ParseBase64(std::string_view text, char* out);

}  // namespace firesteel::core
