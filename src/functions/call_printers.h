#pragma once

#include <cstddef>
#include <string_view>

#include "functions/registry.h"

// The ways in which Spark's generated column names differ from "name(a, b)".
namespace firesteel::core {

/// `pattern`, with the arguments in place of {0}, {1}, ... and all of them, separated by commas, in place of {*}.
CallPrinter PrintAs(std::string_view pattern);

/// "(a + b)" when called by a symbol, and "name(a, b)" when called by a word.
CallPrinter PrintOperator();

/// "NAME(a, b)".
CallPrinter PrintUpperCase();

}  // namespace firesteel::core
