#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "plan/expr.h"

namespace firesteel::core {

/// `(x, i) -> body`. Its child is the body, in which an UnresolvedColumn may name a parameter.
struct UnresolvedLambda {
  static constexpr std::string_view kName = "UnresolvedLambda";
  std::vector<std::string> parameters;
};

/// Its child is the body, whose type it has. It stands only as an argument of a HigherOrderCall.
struct Lambda {
  static constexpr std::string_view kName = "Lambda";
  size_t level = 0;  ///< How many lambdas it was written inside.
};

/// A parameter of the nearest Lambda around it that has this level. So equal lambdas are equal expressions.
struct LambdaVariable {
  static constexpr std::string_view kName = "LambdaVariable";
  size_t level = 0;
  size_t index = 0;
};

/// A function such as transform(). Children: the values, then the lambdas.
struct HigherOrderCall {
  static constexpr std::string_view kName = "HigherOrderCall";
  std::string function;
};

}  // namespace firesteel::core
