#pragma once

#include <functional>

#include "functions/function.h"

namespace firesteel::core {

/// Whether CAST, or TRY_CAST under kTry, accepts these types.
bool CanCast(const DataType& from, const DataType& to, ErrorMode mode);

/// Whether Spark calls the cast of a value that is not NULL nullable.
bool CastMayGiveNull(const DataType& from, const DataType& to, ErrorMode mode);

/// Takes any encoding. Belongs to one thread.
using CastKernel = std::function<Vector(const Vector&)>;

/// Requires CanCast under some mode: the analyzer's own casts need not be ones that a user may write.
CastKernel BindCast(const DataType& from, const DataType& to, ErrorMode mode, const Settings& settings);

/// Casts any type to STRING as show() prints it: a nested NULL as "NULL", binary as "[41 42]". NULL stays NULL.
CastKernel BindShow(const DataType& from, const Settings& settings);

}  // namespace firesteel::core
