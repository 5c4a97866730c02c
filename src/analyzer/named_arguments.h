#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "functions/registry.h"
#include "plan/expr.h"

// Arguments written as `name => value`, which front ends give as calls of "named_argument".

namespace firesteel::core {

bool IsNamedArgument(const Expr& argument);

struct SplitArguments {
  std::vector<ExprPtr> values;
  std::vector<std::string> names;  ///< Of the last values.
};

/// Throws if a name is given twice, or an argument without a name follows one with a name.
SplitArguments SplitNamedArguments(std::string_view function, std::span<const ExprPtr> arguments);

/// The argument for each parameter, or nullptr where an optional one is left out. The first `required` parameters are
/// not optional. Throws if the arguments do not fit the parameters.
std::vector<ExprPtr> ArrangeArguments(std::string_view function, std::span<const std::string_view> parameters,
                                      size_t required, std::span<const ExprPtr> arguments, bool case_sensitive);

/// The arguments of a call of a built-in function, by position, with defaults in the gaps.
std::vector<ExprPtr> ArrangeArguments(std::string_view name, const Function& function,
                                      std::span<const ExprPtr> arguments, bool case_sensitive);

}  // namespace firesteel::core
