#pragma once

#include "column/key_encoder.h"
#include "functions/function.h"

namespace firesteel::core {

/// A stable sort of each list.
Vector SortElements(const Vector& lists, SortDirection direction);

// The array forms of functions that strings have too.
ScalarBinding BindArrayConcat(const BindRequest& request);
ScalarBinding BindArrayReverse(const BindRequest& request);

}  // namespace firesteel::core
