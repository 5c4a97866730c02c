#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "functions/registry.h"
#include "plan/expr.h"

// Joins resolved expressions to the function registry.
namespace firesteel::core {

/// What binding may know of these resolved expressions. `settings` must outlive the result.
std::vector<Argument> DescribeArguments(std::span<const ExprPtr> exprs, const Settings& settings);

/// Binds the function `name`, which is known to be a Body, to resolved arguments.
template <typename Body>
auto BindFunction(std::string_view name, std::span<const ExprPtr> exprs, ErrorMode mode, const Settings& settings) {
  const std::vector<Argument> arguments = DescribeArguments(exprs, settings);
  return GetFunction<Body>(name).bind({.name = name, .arguments = arguments, .mode = mode, .settings = settings});
}

/// `exprs`, cast as `signature` asks.
std::vector<ExprPtr> CastArguments(std::vector<ExprPtr> exprs, const Signature& signature, ErrorMode mode);

/// A resolved call of a ScalarFunction under the session's error mode, with the casts that it needs.
ExprPtr MakeCall(std::string_view name, std::vector<ExprPtr> arguments, const Settings& settings,
                 const Origin& origin = {});

}  // namespace firesteel::core
