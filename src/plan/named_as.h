#pragma once

#include <string>
#include <string_view>

#include "plan/expr.h"

namespace firesteel::core {

/// The value of its first child, as nullable, and written in generated names as a call of `function` on its second.
struct NamedAsCall {
  static constexpr std::string_view kName = "NamedAsCall";
  std::string function;
};

}  // namespace firesteel::core
