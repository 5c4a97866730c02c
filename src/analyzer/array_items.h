#pragma once

#include "base/settings.h"
#include "plan/expr.h"

namespace firesteel::core {

/// `call` takes an item out of an array or a map. Spark knows that array(1, x)[0] is never NULL.
ExprPtr WithItemNullability(const ExprPtr& call, const Settings& settings);

}  // namespace firesteel::core
