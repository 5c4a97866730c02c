#pragma once

#include <string>
#include <string_view>

namespace firesteel::core {

/// Stands for the query of a stored view, or for a stored function, whose text does not parse. Using it is an error,
/// but it can be listed, replaced and dropped.
struct UnreadableDefinition {
  static constexpr std::string_view kName = "UnreadableDefinition";
  std::string name;
  std::string cause;

  [[noreturn]] void FailToUse() const;
};

}  // namespace firesteel::core
