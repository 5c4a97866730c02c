#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/json/tape.h"
#include "formats/text_output.h"

namespace firesteel::core {

/// The path language of get_json_object: `$`, then any of `.name`, `['name']`, `[3]` and `[*]`.
class JsonPath {
 public:
  struct Step {
    enum class Kind : uint8_t { kMember, kElement, kAllElements };

    Kind kind;
    std::string name;
    size_t index = 0;
  };

  /// Nothing if the text is no path, or one that can never match.
  static std::optional<JsonPath> Parse(std::string_view text);

  /// What the path matches, as text that may lie in `scratch`: one string as it is, else JSON.
  std::optional<std::string_view> Extract(const JsonNode& root, TextOutput& scratch) const;

 private:
  std::vector<Step> steps_;
};

}  // namespace firesteel::core
