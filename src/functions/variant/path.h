#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "column/variant.h"

namespace firesteel::core {

/// The path language of variant_get: `$`, then any of `.name`, `['name']`, `["name"]` and `[3]`.
class VariantPath {
 public:
  /// Throws if the text is no path.
  explicit VariantPath(std::string_view text);

  /// A view that does not exist if the value has no such part.
  VariantView Follow(VariantView value) const;

  /// The last name in the path, if it has one.
  std::optional<std::string> LastName() const;

 private:
  std::vector<std::variant<std::string, size_t>> steps_;
};

}  // namespace firesteel::core
