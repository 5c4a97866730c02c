#pragma once

#include "eval/compiled_lambda.h"

// Higher-order functions whose calls for one list depend on each other. Each round makes the next call of every list.
namespace firesteel::core {

/// Folds each of the compact `lists` from the left. A NULL list counts as empty.
Vector FoldLists(const Vector& lists, const Vector& starts, CompiledLambda& merge);

/// For each element of compact lists, the result of `test`, up to the first of its list for which that is `deciding`.
/// It is not called for those after that one, which get NULL.
Vector TestUntil(bool deciding, const Vector& lists, CompiledLambda& test);

/// A stable sort of each of the compact `lists`.
Vector SortLists(const Vector& lists, CompiledLambda& compare);

}  // namespace firesteel::core
