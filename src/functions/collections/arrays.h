#pragma once

#include "functions/function.h"

// The array forms of functions that strings have too.
namespace firesteel::core {

ScalarBinding BindArrayConcat(const BindRequest& request);
ScalarBinding BindArrayReverse(const BindRequest& request);

}  // namespace firesteel::core
