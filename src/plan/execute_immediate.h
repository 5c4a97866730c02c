#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "plan/plan.h"

namespace firesteel::core {

/// Runs the statement that `text` evaluates to.
struct ExecuteImmediate {
  static constexpr std::string_view kName = "ExecuteImmediate";
  ExprPtr text;
  std::vector<std::vector<std::string>> into;  ///< The variables that take its one row.
  std::vector<ExprPtr> arguments;              ///< For its markers. An alias or a variable gives one a name.
};

}  // namespace firesteel::core
