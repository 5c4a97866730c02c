#pragma once

#include <string_view>

#include "column/key_set.h"

namespace firesteel::core {

/// An expression that a join makes from its build side while the query runs. It is true if its child is one of the
/// keys, and may be true for other values, so it can only drop early what the join would drop.
struct KeyFilter {
  static constexpr std::string_view kName = "KeyFilter";
  KeySet keys;
};

}  // namespace firesteel::core
