#pragma once

#include "functions/function.h"

namespace firesteel::core {

/// Binds the scalar function that `request` names. Where the function asks for plain strings, this lets it take
/// collated ones, as its CollationTraits say.
ScalarBinding BindScalar(const BindRequest& request);

}  // namespace firesteel::core
