#pragma once

#include <optional>
#include <string>
#include <string_view>

// What the catalog records in a column's metadata, under Spark's keys.
namespace firesteel::core {

inline constexpr std::string_view kCommentKey = "comment";
inline constexpr std::string_view kDefaultKey = "CURRENT_DEFAULT";
inline constexpr std::string_view kSizedTypeKey = "__CHAR_VARCHAR_TYPE_STRING";

/// Nothing unless the JSON object `metadata` has a string under `key`.
std::optional<std::string> FindMetadata(const std::string& metadata, std::string_view key);

/// No text removes the key.
void SetMetadata(std::string& metadata, std::string_view key, const std::optional<std::string>& text);

/// Of CHAR(n) and VARCHAR(n).
struct LengthLimit {
  int characters = 0;
  bool is_padded = false;
};

std::optional<LengthLimit> FindLengthLimit(const std::string& metadata);

}  // namespace firesteel::core
