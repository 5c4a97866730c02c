#pragma once

#include <cstddef>

#include "functions/function.h"

// What other functions need of the type TIME.
namespace firesteel::core {

/// The type of an argument that must be a time or an untyped NULL.
DataType ExpectTime(const BindRequest& request, size_t index);

/// A time plus `sign` times a day-time interval.
ScalarBinding BindTimeShift(const BindRequest& request, int sign);
ScalarBinding BindTimeDifference(const BindRequest& request);

}  // namespace firesteel::core
